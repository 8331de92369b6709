// The GM's housekeeping: real dice on this computer, uploads and new links.
import { note, report, warn } from "./notices.js";
import { newId, send } from "./send.js";
import { redraw, sheet } from "./sheets.js";

const dice = document.getElementById("real-dice");
dice.ariaPressed = localStorage.getItem("real-dice") ?? "false";
dice.onclick = () => localStorage.setItem("real-dice", (dice.ariaPressed = String(dice.ariaPressed !== "true")));

sheet.addEventListener("change", async ({ target }) => {
  if (!target.matches("[data-upload]") || !target.files.length) return;
  const reply = await send(`import?request=${newId()}`, target.files[0], "text/csv");
  target.value = "";
  if (reply.error) return warn(reply.error);
  sheet.close();
  report(reply.html);
});

sheet.addEventListener("click", async ({ target }) => {
  const role = target.dataset.renew;
  if (!role) return;
  const reply = await send("renew", JSON.stringify({ role }), "application/json", [0]);
  if (reply.error) return warn(reply.error);
  if (role === "gm") return location.replace(reply.link);
  await redraw();
  note("The table has a new link, and the old one no longer works.");
});
