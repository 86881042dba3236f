import { complain } from "./dom.js";
import { RulesPage } from "./rules.js";
import { ask } from "./server.js";
import { SheetPage } from "./sheet.js";

try {
  const game = await ask("game");
  document.title = `${game.title} - zermelo`;
  document.getElementById("title").textContent = game.title;
  const page = new (game.kind === "sheet" ? SheetPage : RulesPage)(game, document.querySelector("main"));
  addEventListener("popstate", () => page.open());
  page.open();
} catch (error) {
  complain(error.message);
}
