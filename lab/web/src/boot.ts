// Runs before the first paint, so that the page never flashes in the wrong theme.
import { applySettings } from "./shell/settings";

applySettings();
