// Shows what the server renders, and sends it what the user does. The logic is all on the server.
import { useSenses } from "./senses.js";

const CLOSED_FOR_GOOD = 4000;
const RETRY_MS = 500;
const body = document.body;
const $ = (selector) => document.querySelector(selector);
const all = (selector) => document.querySelectorAll(selector);
let socket;
let unsureOfStop = 0; // Updates still to come before the last stop is known to have arrived.

function send(data) {
  if (socket.readyState === WebSocket.OPEN) socket.send(data);
}

const act = (what, value = "", text = "") => send(JSON.stringify({ do: what, value, text }));

// The server may have hung up unnoticed. The second update from now answers something sent after this.
function stop() {
  unsureOfStop = 2;
  act("stop");
}

const senses = useSenses(send, () => socket.bufferedAmount);

function connect() {
  socket = new WebSocket(new URL("socket", location.href.replace("http", "ws")));
  socket.onopen = () => {
    if (unsureOfStop) stop();
    act("seen", body.dataset.view);
  };
  socket.onmessage = (event) => {
    unsureOfStop = Math.max(0, unsureOfStop - 1);
    act("seen", body.dataset.view);
    body.dataset.link = "open";
    for (const [key, text] of Object.entries(JSON.parse(event.data))) show(text, ...key.split("@"));
  };
  socket.onclose = (event) => {
    body.dataset.link = event.code === CLOSED_FOR_GOOD ? "over" : "lost";
    if (event.code !== CLOSED_FOR_GOOD) return setTimeout(connect, RETRY_MS);
    senses.close();
  };
}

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
  }
}

// Space stops, except between the words of a text. Escape always does. Buttons take Enter.
function stopOnKey(event) {
  const typing = event.target.name === "text" && event.target.value;
  if (event.key !== "Escape" && (event.key !== " " || typing)) return;
  event.preventDefault();
  event.stopPropagation();
  if (event.type === "keydown" && !event.repeat) stop();
}

function listenForStop(view) {
  for (const type of ["keydown", "keyup"]) view.addEventListener(type, stopOnKey, true);
}

function showTab(name) {
  body.dataset.view = name;
  for (const tab of all("[data-tab]")) tab.ariaPressed = tab.dataset.tab === name;
  for (const panel of all("[data-panel]")) panel.hidden = panel.dataset.panel !== name;
}

function showSolid(wanted) {
  $("#solid").ariaPressed = wanted;
  $("#viewer").src = wanted ? "viewer" : "about:blank";
}

document.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (!button) return;
  if (button.value === "armed" && event.detail > 1) return; // "Arm" replaces "Disarm" within a double click.
  const pressed = button.ariaPressed === "true";
  if (button.dataset.do && button.id !== "stop") act(button.dataset.do, button.value);
  if (button.dataset.do === "enrol") scrollTo(0, 0);
  if (button.dataset.tab) showTab(button.dataset.tab);
  if (button.dataset.sense) senses.set(button, !pressed);
  if (button.id === "stop" && event.detail === 0) stop(); // By keyboard. A pointer has stopped already.
  if (button.id === "solid") showSolid(!pressed);
  if (button.id === "language") document.documentElement.lang = document.documentElement.lang === "es" ? "en" : "es";
});

// A held Enter would do the same, and press whatever button came next.
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.repeat) event.preventDefault();
});

document.addEventListener("submit", (event) => {
  event.preventDefault();
  act(event.target.dataset.do, event.submitter.value, event.target.elements.text.value);
  event.target.reset();
  if (event.target.dataset.do === "word") scrollTo(0, 0);
});

$("#stop").addEventListener("pointerdown", stop);
$("#position").addEventListener("input", (event) => act("seek", event.target.value));
$("#viewer").addEventListener("load", ({ target }) => {
  listenForStop(target.contentWindow);
  target.contentDocument.head.insertAdjacentHTML("beforeend", '<link rel="stylesheet" href="viewer.css">');
});

const asked = new URLSearchParams(location.search);
if (["es", "en"].includes(asked.get("lang"))) document.documentElement.lang = asked.get("lang");
listenForStop(window);
connect();
showSolid(asked.get("3d") !== "off");
