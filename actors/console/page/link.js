// The socket for everything but sound and pictures. What a person does waits in an outbox until the server
// acknowledges it, through a lost connection or a reload, and carries the time when it was done.
const CLOSED_FOR_GOOD = 4000;
const TICK_MS = 500;
const SILENT_TICKS = 6; // As long as the server waits for a page.
const DEAD_TICKS = 30;
const STORED = `outbox ${location.pathname}`;

const key = crypto.randomUUID();
export const addressOf = (name) => new URL(`${name}?${key}`, location.href.replace("http", "ws")).href;

export class Link {
  #socket;
  #silentTicks = 0; // Counted, not timed: a page that stalls has not lost its server.
  #outbox = JSON.parse(sessionStorage.getItem(STORED) ?? "[]");
  #isOver = false;
  #isNew = true;
  offsetS = null; // From this device's clock to the run's.

  // `page` has views(), update(regions), state(name) and unsent(labels).
  constructor(page) {
    this.page = page;
    this.#connect();
    setInterval(() => this.#tick(), TICK_MS);
  }

  act(event, label) {
    const at_s = this.offsetS === null ? null : Date.now() / 1000 + this.offsetS;
    const entry = { event: { ...event, id: crypto.randomUUID(), at_s }, label, madeMs: Date.now() };
    this.#keep([...this.#outbox, entry]);
    this.#send(entry.event);
  }

  #keep(outbox) {
    this.#outbox = outbox;
    sessionStorage.setItem(STORED, JSON.stringify(outbox));
  }

  #send(event) {
    if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(event));
  }

  #connect() {
    const socket = (this.#socket = new WebSocket(addressOf("socket")));
    this.#silentTicks = Math.min(this.#silentTicks, SILENT_TICKS);
    socket.onopen = () => {
      this.#isNew = true;
      for (const { event } of this.#outbox) this.#send({ ...event, at_s: event.at_s ?? 0 });
      this.#send({ do: "seen", value: this.page.views() });
    };
    socket.onmessage = ({ data }) => socket === this.#socket && this.#receive(JSON.parse(data));
    socket.onclose = ({ code }) => {
      if (socket !== this.#socket) return;
      this.#isOver = code === CLOSED_FOR_GOOD;
      this.page.state(this.#isOver ? "over" : "lost");
    };
  }

  #receive({ now_s, acknowledged, regions }) {
    const offsetS = now_s - Date.now() / 1000; // The update that took least long on its way tells it best.
    this.offsetS = this.#isNew ? offsetS : Math.max(this.offsetS, offsetS);
    this.#isNew = false;
    this.#silentTicks = 0;
    if (acknowledged.length) {
      this.#keep(this.#outbox.filter(({ event }) => !acknowledged.includes(event.id)));
      this.#showUnsent();
    }
    this.page.state("open");
    this.page.update(regions);
    this.#send({ do: "seen", value: this.page.views() });
  }

  #tick() {
    this.#showUnsent();
    if (this.#isOver) return;
    if (++this.#silentTicks > SILENT_TICKS && this.offsetS !== null) this.page.state("lost");
    if (this.#socket.readyState === WebSocket.CLOSED || this.#silentTicks > DEAD_TICKS) {
      this.#socket.close();
      this.#connect();
    }
  }

  #showUnsent() {
    const waiting = this.#outbox.filter(({ madeMs }) => Date.now() - madeMs > TICK_MS);
    this.page.unsent([...new Set(waiting.map(({ label }) => label))]);
  }
}
