// Sends each tap once, with the state that it was made on.
import { ask } from "./ask.js";
import { connect, expect, update } from "./live.js";
import { report, speak, warn } from "./notices.js";
import { newId, send } from "./send.js";
import { redraw, sheet } from "./sheets.js";

const DOUBLE_TAP = 350;
const TRAY = 150;
// The ids of taps that got no answer. Each may have been stored, so the same tap again reuses its id.
const unheard = new Map();

async function exchange(tap) {
  const post = () => send("tap", JSON.stringify(tap));
  let reply = await post();
  let roll;
  while (reply.ask || (reply.again && roll)) {
    roll = reply.ask ?? roll;
    if (reply.again) tap.rolled.pop();
    const answer = await ask(roll, reply.error ?? "", !tap.rolled.length);
    if (!answer) return {};
    tap.rolled = answer === "app" ? null : [...tap.rolled, answer];
    reply = await post();
  }
  return reply;
}

async function tap(button) {
  const { form } = button;
  const fields = { ...Object.fromEntries(form ? new FormData(form) : []), ...JSON.parse(button.dataset.with ?? "{}") };
  const seen = JSON.parse(button.closest("[data-seen]")?.dataset.seen ?? "{}");
  const sent = { do: button.dataset.do, fields, seen };
  const same = JSON.stringify(sent);
  const request = unheard.get(same) ?? newId();
  const inSheet = sheet.contains(button);
  // A card and a player's own fighter show the result just under their buttons, if the screen has room there.
  const showsResult = button.closest(".card, .own") && button.getBoundingClientRect().bottom < innerHeight - TRAY;
  const real = document.querySelector("#real-dice[aria-pressed=true]");

  const reply = await exchange({ ...sent, request, rolled: real ? [] : null });
  if (reply.unheard) unheard.set(same, request);
  else unheard.delete(same);
  if (reply.parts) {
    update(reply);
    connect();
    if (inSheet) await redraw();
  }
  if (reply.error) return warn(reply.error);
  if (!reply.cursor) return;
  expect(reply.cursor);
  if (inSheet) sheet.close();
  if (showsResult || !reply.said) speak(reply.said);
  else report(reply.html);
}

addEventListener("click", async (event) => {
  const button = event.target.closest("[data-do]");
  if (!button) return;
  event.preventDefault();
  // By the second half of a double tap the card has changed, and another button may lie under the thumb.
  const held = button.closest(".card, .fighter, .take-back, .sheet") ?? button;
  if (held.hasAttribute("aria-disabled") || button.form?.reportValidity() === false) return;
  held.setAttribute("aria-disabled", "true");
  await Promise.allSettled([tap(button).catch(reportError), new Promise((resume) => setTimeout(resume, DOUBLE_TAP))]);
  held.removeAttribute("aria-disabled");
});

addEventListener("submit", (event) => event.target.method === "dialog" || event.preventDefault());
