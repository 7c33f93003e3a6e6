// The list of samples. Each runs in a frame, since a program that has started cannot be taken out of its page.

import { onDrop } from "./drop.js";

/** @type {{name: string, summary: string}[]} */
const samples = await (await fetch("samples.json")).json();
const frame = /** @type {HTMLIFrameElement} */ (document.querySelector("iframe"));

const links = samples.map(({ name, summary }) => {
  const link = Object.assign(document.createElement("a"), { href: `#${name}` });
  link.append(
    Object.assign(document.createElement("img"), { src: `pictures/${name}.png`, alt: "", loading: "lazy" }),
    Object.assign(document.createElement("strong"), { textContent: name }),
    Object.assign(document.createElement("small"), { textContent: summary }),
  );
  document.querySelector("ul")?.appendChild(document.createElement("li")).append(link);
  return link;
});

/**
 * @param {Record<string, string>} query
 * @param {HTMLAnchorElement} [chosen]
 */
function run(query, chosen) {
  for (const link of links) link.ariaCurrent = link === chosen ? "page" : null;
  // Setting `src` would add a second entry to the history.
  frame.contentWindow?.location.replace(`stage.html?${new URLSearchParams(query)}`);
  frame.focus();
}

function runChosen() {
  const index = Math.max(0, samples.findIndex(({ name }) => `#${name}` === location.hash));
  const sample = samples[index].name;
  run(sample === "triangle" ? { program: "game" } : { sample }, links[index]);
}

/** @param {File} file */
function replay(file) {
  // So that the sample that was running can be chosen again.
  history.replaceState(null, "", location.pathname);
  run({ program: "replay", dropped: URL.createObjectURL(file) });
}

addEventListener("hashchange", runChosen);
addEventListener("message", ({ source, data }) => source === frame.contentWindow && data instanceof File && replay(data));
onDrop(replay);
runChosen();
