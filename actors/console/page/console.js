// Shows what the server renders, and sends it what the user does. The logic is all on the server.
import { Link } from "./link.js";
import { Senses } from "./senses.js";
import { World } from "./world.js";

const body = document.body;
const $ = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const asked = new URLSearchParams(location.search);
const UNITS = { hz: [1, "Hz"], deg: [0, "°"], rad: [2, "rad"] }; // The digits, and the symbol.

// What the server is sent.

const link = new Link({
  views: () => [...new Set(all("[data-regions]").filter((each) => !each.hidden).map((each) => each.dataset.regions))].join(" "),
  update(regions) {
    for (const [key, text] of Object.entries(regions)) show(text, ...key.split("@"));
    if ("load@data-load" in regions) world.follow($("#load").dataset.load);
    if ("sliders@data-values" in regions) showSliders();
    senses.follow(link.offsetS, $("#load").dataset.load === "busy");
  },
  state(name) {
    if (body.dataset.link !== name) body.dataset.link = name;
    if (name === "over") senses.close();
  },
  unsent(labels) {
    $("#unsent").hidden = !labels.length;
    if ($("#unsent > span").textContent !== labels.join(" · ")) $("#unsent > span").textContent = labels.join(" · ");
  },
});
const senses = new Senses();
const world = new World(asked.get("3d") !== "off" && matchMedia("(min-width: 54rem)").matches, listenForStop);

const inLanguage = (both) => both.split("|")[document.documentElement.lang === "es" ? 0 : 1];
const stop = () => link.act({ do: "stop" }, inLanguage($("#stop").dataset.label));

// Space stops, except between the words of a text. Escape always does. Buttons take Enter.
function stopOnKey(event) {
  const { name, value, selectionStart, selectionEnd } = event.target;
  const typing = name === "text" && selectionEnd - selectionStart < value.length;
  if (event.key !== "Escape" && (event.key !== " " || typing)) return;
  if (event.key === " ") event.preventDefault();
  event.stopPropagation();
  if (event.type === "keydown" && !event.repeat) stop();
}

function listenForStop(view) {
  for (const type of ["keydown", "keyup"]) view.addEventListener(type, stopOnKey, true);
}

// A lesson is shown above the operator's own picture.
function act(what, fields, label) {
  link.act({ do: what, ...fields }, label);
  if (what === "enrol" || what === "word") $(".side").scrollTo(0, 0);
}

document.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (!button) return;
  if (button.value === "armed" && event.detail > 1) return; // "Arm" replaces "Disarm" within a double click.
  const { do: what, name, text, tab, sense } = button.dataset;
  if (what) act(what, { value: button.value, name, text }, button.innerText.trim());
  if (tab) showTab(tab);
  if (sense) senses.toggle(button);
  if (button.id === "stop" && event.detail === 0) stop(); // By keyboard. A pointer has stopped already.
  if (button.id === "language") setLanguage(document.documentElement.lang === "es" ? "en" : "es");
});

// A held Enter would do the same, and press whatever button came next.
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.repeat) event.preventDefault();
});

// A field keeps its text until that is accepted. Meanwhile it is selected, so that typing replaces it.
document.addEventListener("submit", (event) => {
  event.preventDefault();
  const { dataset, elements } = event.target;
  const [text, value] = [elements.text?.value ?? "", elements.choice?.value ?? event.submitter.value];
  act(dataset.do, { value, text, name: dataset.name }, text ? `«${text}»` : event.submitter.innerText);
  elements.text?.setSelectionRange(0, text.length);
});

$("#stop").addEventListener("pointerdown", stop);
$("#position").addEventListener("input", ({ target }) => link.act({ do: "seek", value: target.value }, "↺"));
$("#sliders").addEventListener("input", ({ target }) => {
  link.act({ do: "gait", name: target.name, value: target.value }, target.previousElementSibling.innerText);
});

// What is shown.

function show(text, id, attribute) {
  const region = document.getElementById(id);
  if (attribute === "value") {
    if (!region.matches(":active")) region.value = text;
  } else if (attribute) {
    region.setAttribute(attribute, text);
  } else {
    const focused = [...region.querySelectorAll("button")].indexOf(document.activeElement);
    region.innerHTML = text;
    region.querySelectorAll("button")[focused]?.focus();
    const accepted = region.querySelector("[data-accepted]")?.dataset.accepted;
    for (const field of accepted ? all("[name=text]") : []) if (field.value.trim() === accepted) field.value = "";
  }
}

function showSliders() {
  for (const [name, value] of Object.entries(JSON.parse($("#sliders").dataset.values))) {
    const slider = $(`#sliders [name=${name}]`);
    const [digits, unit] = UNITS[slider.nextElementSibling.dataset.unit];
    slider.nextElementSibling.textContent = `${value.toFixed(digits)} ${unit}`;
    if (slider !== document.activeElement) slider.value = value;
  }
}

function showTab(name) {
  for (const tab of all("[data-tab]")) tab.ariaPressed = tab.dataset.tab === name;
  for (const panel of all("[data-panel]")) panel.hidden = !panel.dataset.panel.split(" ").includes(name);
  $(".side").scrollTo(0, 0);
}

function setLanguage(code) {
  document.documentElement.lang = code;
  $("#typed").placeholder = inLanguage($("#typed").dataset.placeholder);
  asked.set("lang", code); // So that a reload keeps it.
  history.replaceState(null, "", `?${asked}`);
}

setLanguage(["es", "en"].includes(asked.get("lang")) ? asked.get("lang") : document.documentElement.lang);
showTab("operate");
listenForStop(window);
