// Says briefly how an action ended.

import { h, patch } from "./dom.js";
import { refresh } from "./route.js";

const SHOWN_FOR = 8000;

let timer;

export function toast(message, kind, ...buttons) {
  const place = document.getElementById("toast");
  patch(place, h(`.toast.${kind}`, null, h("span", null, message), buttons));
  clearTimeout(timer);
  timer = setTimeout(() => patch(place, []), SHOWN_FOR);
}

/** Wait for the server's reply to an action, show it, and redraw. True if it was accepted. */
export async function report(reply, ...buttons) {
  try {
    toast((await reply).message, "done", buttons);
    refresh();
    return true;
  } catch (error) {
    toast(error.message, "failed");
    return false;
  }
}
