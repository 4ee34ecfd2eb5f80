"use strict";

// Steps through recorded games. A frame's picture is [width, height, first shape, count, first shape, ...].
function startViewer(viewer) {
  const part = (selector) => viewer.querySelector(selector);
  const games = JSON.parse(part("script").textContent);
  const shapes = [...part("template").content.firstElementChild.children];
  const tabs = [...viewer.querySelectorAll(".games button")];
  const slider = part("input");
  let game;

  function draw([width, height, ...runs]) {
    const picture = part(".picture");
    picture.setAttribute("viewBox", `0 0 ${width} ${height}`);
    picture.replaceChildren();
    for (let run = 0; run < runs.length; run += 2) {
      for (const shape of shapes.slice(runs[run], runs[run] + runs[run + 1])) picture.append(shape.cloneNode(true));
    }
  }

  function show(place) {
    slider.value = place; // The slider keeps it in range.
    const frame = game.frames[slider.value];
    const over = slider.value === slider.max;
    part(".turn").textContent = frame.turn ? `Turn ${frame.turn} of ${Math.max(game.turns, frame.turn)}.` : "";
    part(".caption").textContent = over ? `${frame.caption}. ${game.ending}` : frame.caption;
    part(".state").textContent = frame.text;
    part(".state").hidden = Boolean(frame.picture) || !frame.text;
    part(".picture").toggleAttribute("hidden", !frame.picture);
    part(".picture").setAttribute("aria-label", frame.text);
    if (frame.picture) draw(frame.picture);
  }

  function choose(number) {
    // One deal under two readings is compared move for move.
    const start = game?.index === games[number].index ? slider.value : 0;
    game = games[number];
    tabs.forEach((tab, place) => tab.setAttribute("aria-pressed", place === number));
    part(".title").textContent = `${game.title}.`;
    part(".ending").textContent = game.ending;
    part(".seats").textContent = `${game.seats}.`;
    part(".command").textContent = game.command;
    part(".skipped").textContent = game.skipped
      ? `${game.skipped.toLocaleString("en")} moves from the middle are left out. This command shows them all:`
      : "";
    slider.max = game.frames.length - 1;
    show(start);
  }

  const steps = {
    first: () => show(0),
    back: () => show(slider.valueAsNumber - 1),
    next: () => show(slider.valueAsNumber + 1),
    last: () => show(slider.max),
  };
  for (const button of viewer.querySelectorAll("[data-step]")) button.onclick = steps[button.dataset.step];
  tabs.forEach((tab, number) => (tab.onclick = () => choose(number)));
  for (const link of viewer.closest("article").querySelectorAll("[data-game]")) {
    link.onclick = () => choose(Number(link.dataset.game));
  }
  slider.oninput = () => show(slider.value);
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
  if (event.altKey || event.ctrlKey || event.metaKey || event.target.closest(".scroll")) return;
  const focused = viewers.find(({ viewer }) => viewer.contains(event.target));
  const keys = { ArrowLeft: "back", ArrowRight: "next", ...(focused && { Home: "first", End: "last" }) };
  const step = (focused ?? viewers.find(inSight))?.steps[keys[event.key]];
  if (step) {
    event.preventDefault();
    step();
  }
});
