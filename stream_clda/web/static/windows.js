// Choosing among windows.

import { get } from "./api.js";
import { windowName } from "./format.js";

/** Oldest first. */
export const allWindows = async (options) => (await get("windows", options)).items.toReversed();

/** Menu choices, newest first. */
export const windowChoices = (windows, edge = "start") =>
  windows.map((each) => [each[edge] ?? "", windowName(each.start)]).reverse();
