import { lesson1 } from "./lesson1/lesson";
import { Shell } from "./shell/shell";

new Shell(lesson1).start();
