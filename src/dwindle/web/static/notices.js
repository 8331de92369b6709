// Says what came of a tap: in the open sheet if there is one, and otherwise at the foot of the screen.

const toast = document.getElementById("toast");
const sheet = document.getElementById("sheet");
let timer;

toast.onclick = () => toast.replaceChildren();

function raise(tone, fill, seconds) {
  const place = sheet.open ? sheet.lastElementChild : toast;
  place.className = `${sheet.open ? "notice" : "toast"} ${tone}`;
  fill(place);
  clearTimeout(timer);
  timer = setTimeout(() => toast.replaceChildren(), seconds * 1000);
}

export const warn = (text) => raise("bad", (place) => (place.textContent = text), 8);
export const note = (text) => raise("good", (place) => (place.textContent = text), 5);
// The server has escaped this, like every other part of the page.
export const report = (html) => raise("good", (place) => (place.innerHTML = html), 6);

export function speak(text) {
  toast.replaceChildren();
  document.getElementById("spoken").textContent = text;
}
