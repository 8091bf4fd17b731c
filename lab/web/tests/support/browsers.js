// The tests and the benchmark drive the system's own browsers.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

/** An absent browser keeps its bare name, so that only the tests that launch it fail. */
function locate(variable, names) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const candidates = names.flatMap((name) => folders.map((folder) => join(folder, name)));
  return process.env[variable] || candidates.find(existsSync) || `${names[0]} (install it, or set ${variable})`;
}

// The address bar's pop-ups would cost each new context as much as the lab does. The rest call home.
const unwantedFeatures = [
  "WebUIOmniboxPopup",
  "WebUIOmniboxAimPopup",
  "AimEnabled",
  "DialMediaRouteProvider",
  "MediaRouter",
  "NetworkTimeServiceQuerying",
  "OptimizationHints",
  "Translate",
];

/** The first of the preferred programs that is installed stands in for the full browser. */
export const chromiumOptions = (...preferred) => ({
  executablePath: locate("TUTTI_CHROMIUM", [...preferred, "chromium", "chromium-browser", "google-chrome"]),
  args: [
    "--disable-background-networking",
    "--disable-component-update",
    `--disable-features=${unwantedFeatures}`,
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  ],
});

export const firefoxOptions = () => ({
  executablePath: locate("TUTTI_FIREFOX", ["firefox-esr", "firefox"]),
  firefoxUserPrefs: { "network.dns.disabled": true, "network.proxy.type": 0 },
});
