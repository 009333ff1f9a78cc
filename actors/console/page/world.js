// Chooses among the 3D view, the plan and the robot's map. The page opens on the plan, takes up 3D once the
// computer is seen to have time for it, and sheds 3D when that, or this browser, cannot keep up.
const WATCH_MS = 250;
const LATE_MS = 400; // A timer that is so late means that a click on stop would have been too.
const MOST_LATE = 6; // Of the last so many timers:
const WATCHED = 20;

const viewer = document.querySelector("#viewer");
const buttons = [...document.querySelectorAll("[data-world]")];

export class World {
  #wantsSolid;
  #late = [];

  constructor(wantsSolid, onViewer) {
    this.#wantsSolid = wantsSolid;
    for (const button of buttons) button.addEventListener("click", () => this.#show(button.dataset.world));
    document.querySelector("#recentre").addEventListener("click", () => (viewer.src = "viewer"));
    viewer.addEventListener("load", () => {
      onViewer(viewer.contentWindow);
      viewer.contentDocument.head.insertAdjacentHTML("beforeend", '<link rel="stylesheet" href="viewer.css">');
    });
    this.#watch();
  }

  follow(load) {
    if (load === "calm" && this.#wantsSolid) this.#show("viewer");
    if (load === "busy") this.#shed();
  }

  #shed() {
    this.#wantsSolid = false;
    if (!viewer.hidden) this.#show("plan");
  }

  #show(name) {
    this.#wantsSolid = false;
    this.#late = [];
    if (viewer.hidden === (name === "viewer")) viewer.src = name === "viewer" ? "viewer" : "about:blank";
    for (const button of buttons) {
      button.ariaPressed = button.dataset.world === name;
      document.getElementById(button.dataset.world).hidden = button.dataset.world !== name;
    }
  }

  #watch() {
    const dueMs = performance.now() + WATCH_MS;
    setTimeout(() => {
      this.#late = [...this.#late, !document.hidden && performance.now() - dueMs > LATE_MS].slice(-WATCHED);
      if (this.#late.filter(Boolean).length >= MOST_LATE) this.#shed();
      this.#watch();
    }, WATCH_MS);
  }
}
