// Light or dark follows the device until someone chooses. This runs before the first paint, so nothing flashes.
{
  const root = document.documentElement;
  root.style.colorScheme = localStorage.getItem("theme") ?? "";
  addEventListener("click", (event) => {
    if (!event.target.closest("#theme")) return;
    const usual = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    root.style.colorScheme = (root.style.colorScheme || usual) === "dark" ? "light" : "dark";
    localStorage.setItem("theme", root.style.colorScheme);
  });
}
