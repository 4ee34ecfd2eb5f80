"use strict";

// A tab shows one game, or two side by side. A game has a frame for each move, and a frame has one or more views.
// A view's picture is [width, height, first shape, count, first shape, ...].
const FEW = 0.3; // If more than this share of a table has changed, marking it would not help.
const counted = (moves) => `${moves.toLocaleString("en")} ${moves === 1 ? "move is" : "moves are"}`;

function element(tag, text) {
  return Object.assign(document.createElement(tag), { textContent: text });
}

function shapesIn(picture) {
  const numbers = [];
  for (let run = 2; run < (picture?.length ?? 0); run += 2) {
    for (let more = 0; more < picture[run + 1]; more++) numbers.push(picture[run] + more);
  }
  return numbers;
}

// The text, with the words marked that were not there before.
function markedText(text, before) {
  const [lines, earlier] = [text, before].map((each) => each.split(/^/m).map((line) => line.split(/(\s+)/)));
  const words = lines.flatMap((line, row) => line.map((word, at) => [word, word.trim() && word !== earlier[row]?.[at]]));
  if (words.filter(([, isNew]) => isNew).length > FEW * words.length) return [text];
  return words.map(([word, isNew]) => (isNew ? element("mark", word) : word));
}

// The fields as two tables: the seats' own, with a column for each, and then the rest. Changed cells are marked.
function tablesOf(rows, before) {
  const earlier = new Map(before.map((row) => [`${row.length} ${row[0]}`, row]));
  const lineOf = (row) => {
    const [line, old] = [document.createElement("tr"), earlier.get(`${row.length} ${row[0]}`)];
    line.append(Object.assign(element("th", row[0]), { scope: "row" }));
    row.slice(1).forEach((text, place) => {
      const cell = line.appendChild(element("td", text));
      cell.classList.toggle("new", before.length > 0 && text !== old?.[place + 1]);
      cell.classList.toggle("grid", text.includes("\n"));
    });
    return line;
  };
  const groups = [rows.filter((row) => row.length > 2), rows.filter((row) => row.length === 2)];
  return groups.filter((group) => group.length).map((group) => {
    const table = document.createElement("table");
    if (group[0].length > 2) {
      const titles = group[0].map((_, seat) => element("th", seat ? `Seat ${seat}` : ""));
      table.createTHead().insertRow().append(...titles);
    }
    table.createTBody().append(...group.map(lineOf));
    return table;
  });
}

// Every place that the slider can stop at: a move's number, and one of its views.
function stopsOf(tab) {
  const views = new Map();
  for (const frame of tab.games.flatMap((game) => game.frames)) {
    views.set(frame.number, Math.max(views.get(frame.number) ?? 0, frame.views.length));
  }
  const numbers = [...views.keys()].sort((a, b) => a - b);
  return numbers.flatMap((number) => Array.from({ length: views.get(number) }, (_, view) => ({ number, view })));
}

// What a game shows at a stop. Beside a longer one, it stays as it last was.
function shownAt(game, stop) {
  const place = game.frames.findLastIndex((frame) => frame.number <= stop.number);
  const [frame, next] = game.frames.slice(place);
  const last = frame.views.length - 1;
  const step = frame.number < stop.number ? last : Math.min(stop.view, last);
  const before = frame.views[step - 1] ?? (frame.skipped ? null : game.frames[place - 1]?.views.at(-1));
  const isLeftOut = frame.number < stop.number && next?.skipped > 0;
  return { frame, step, before, isLeftOut, view: frame.views[step], isOver: !next && step === last };
}

// The first stop of the parting move at which the two look different.
function partingOf(tab, stops) {
  const differs = (stop) => new Set(tab.games.map((game) => JSON.stringify(shownAt(game, stop).view))).size > 1;
  const found = stops.findIndex((stop) => stop.number === tab.parts_at && differs(stop));
  return found >= 0 ? found : stops.findIndex((stop) => stop.number === tab.parts_at);
}

// The menu of places to jump to: each event, and the start of each turn. A value is a place of the slider.
function jumpsOf(tab) {
  const places = new Map(tab.stops.map((stop, place) => [stop.number, place]).reverse());
  const [events, turns] = [new Map(), new Map()];
  const note = (list, label, frame) => list.has(label) || list.set(label, places.get(frame.number));
  for (const frame of tab.games.flatMap((game) => game.frames).sort((a, b) => a.number - b.number)) {
    if (frame.turn) note(turns, `Turn ${frame.turn}`, frame);
    for (const event of frame.events ?? []) note(events, `${event}, turn ${frame.turn}`, frame);
  }
  const groups = Object.entries({ Events: events, Turns: turns }).filter(([, list]) => list.size);
  return groups.map(([label, list]) => {
    const group = Object.assign(document.createElement("optgroup"), { label });
    group.append(...[...list].map(([text, place]) => new Option(text, place)));
    return group;
  });
}

function showSide(side, game, stop, shapes, rows) {
  const part = (selector) => side.querySelector(selector);
  const say = (selector, text) => Object.assign(part(selector), { textContent: text, hidden: !text });
  const { frame, step, view, before, isLeftOut, isOver } = shownAt(game, stop);
  const jump = frame.skipped && frame.number === stop.number && !step ? `${counted(frame.skipped)} left out here.` : "";
  const ofSteps = frame.views.length > 1 ? ` · step ${step + 1} of ${frame.views.length}` : "";
  say(".reading", game.reading);
  part(".table").dataset.reading = game.reading;
  say(".gap", isLeftOut ? "This move is left out." : jump);
  part(".moment").hidden = part(".told").hidden = part(".table").hidden = isLeftOut;
  say(".turn", frame.turn ? `Turn ${frame.turn} of ${Math.max(game.turns, frame.turn)}.` : "");
  say(".caption", `${frame.caption}${ofSteps}${isOver ? `. ${game.ending}` : ""}`);
  say(".scores", frame.scores && !isLeftOut ? `Score: ${frame.scores}` : "");
  part(".told").replaceChildren(...view.told.map((line) => element("li", line)));

  const compared = before && !game.marks_itself;
  part(".state").replaceChildren(...(compared && !view.rows ? markedText(view.text, before.text) : [view.text]));
  part(".state").hidden = Boolean(view.picture) || !view.text;
  const rowsIn = (shown) => (shown?.rows ?? []).map((number) => rows[number]);
  part(".fields").replaceChildren(...tablesOf(rowsIn(view), rowsIn(before)));

  const [picture, numbers, old] = [part(".picture"), shapesIn(view.picture), new Set(shapesIn(before?.picture))];
  const glows = compared && numbers.filter((number) => !old.has(number)).length <= FEW * numbers.length;
  picture.toggleAttribute("hidden", !view.picture);
  picture.setAttribute("aria-label", view.text);
  if (view.picture) picture.setAttribute("viewBox", `0 0 ${view.picture[0]} ${view.picture[1]}`);
  picture.replaceChildren(...numbers.map((number) => shapes[number].cloneNode(true)));
  numbers.forEach((number, place) => glows && !old.has(number) && picture.children[place].classList.add("new"));
}

function startViewer(viewer) {
  const part = (selector) => viewer.querySelector(selector);
  const [tabs, rows] = JSON.parse(part("script").textContent);
  const shapes = [...part("template").content.firstElementChild.children];
  const buttons = [...viewer.querySelectorAll(".games button")];
  const [slider, blankSide] = [part("input"), part(".side")];
  let tab;
  for (const each of tabs) {
    each.stops = stopsOf(each);
    each.parting = partingOf(each, each.stops);
    each.place = Math.max(each.parting, 0);
  }

  function show(place) {
    slider.value = place; // The slider keeps it in range.
    tab.place = slider.valueAsNumber;
    const stop = tab.stops[tab.place];
    tab.games.forEach((game, number) => showSide(part(".sides").children[number], game, stop, shapes, rows));
    const since = ["They are alike so far.", "The two games part here.", "They have parted."];
    part(".parting").textContent = since[1 + Math.sign(tab.place - tab.parting)];
    part(".parting").classList.toggle("here", tab.place === tab.parting);
  }

  function choose(number) {
    tab = tabs[number];
    buttons.forEach((button, place) => button.setAttribute("aria-pressed", place === number));
    part(".title").textContent = `${tab.title}.`;
    part(".ending").textContent = tab.ending;
    part(".seats").textContent = `${tab.seats}.`;
    part(".command").replaceChildren(...tab.command.split(/( )/).map((word) => (word === " " ? word : element("span", word))));
    part(".skipped").textContent =
      tab.games.length === 1 && tab.games[0].skipped
        ? `${counted(tab.games[0].skipped)} left out. This command shows them all:`
        : "";
    part(".parting").hidden = part("[data-step=parting]").hidden = tab.parting < 0;
    part(".sides").replaceChildren(...tab.games.map(() => blankSide.cloneNode(true)));
    part("select").replaceChildren(new Option("Go to…", ""), ...jumpsOf(tab));
    slider.max = tab.stops.length - 1;
    show(tab.place);
  }

  const steps = {
    first: () => show(0),
    back: () => show(tab.place - 1),
    next: () => show(tab.place + 1),
    last: () => show(slider.max),
    parting: () => show(tab.parting),
  };
  for (const button of viewer.querySelectorAll("[data-step]")) button.onclick = steps[button.dataset.step];
  buttons.forEach((button, number) => (button.onclick = () => choose(number)));
  for (const link of viewer.closest("article").querySelectorAll("[data-game]")) {
    link.onclick = () => {
      choose(Number(link.dataset.game));
      show(tab.parting);
    };
  }
  slider.oninput = () => show(slider.value);
  part("select").onchange = ({ target }) => {
    if (target.value) show(target.value);
    target.value = "";
  };
  viewer.classList.add("live");
  choose(0);
  return { viewer, steps };
}

const viewers = [...document.querySelectorAll(".viewer")].map(startViewer);

function inSight({ viewer }) {
  const box = viewer.getBoundingClientRect();
  return box.top < innerHeight && box.bottom > 0;
}

// The arrows drive the viewer that has the focus, or else the one on the screen. Home and End need the focus.
document.addEventListener("keydown", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey || event.target.closest(".scroll, select")) return;
  const focused = viewers.find(({ viewer }) => viewer.contains(event.target));
  const keys = { ArrowLeft: "back", ArrowRight: "next", ...(focused && { Home: "first", End: "last" }) };
  const step = (focused ?? viewers.find(inSight))?.steps[keys[event.key]];
  if (step) {
    event.preventDefault();
    step();
  }
});
