// Opens the browser's webcam and microphone, and hands them to a worker that has sockets of its own. So a
// click never waits behind a picture, and a busy page holds up no sign and no word.
import { addressOf } from "./link.js";

const RAW = { channelCount: 1, echoCancellation: false, noiseSuppression: false, autoGainControl: false };
const video = document.querySelector("#video");

async function camera(stream, worker) {
  video.srcObject = stream;
  await video.play();
  if (window.MediaStreamTrackProcessor) {
    const { readable } = new MediaStreamTrackProcessor({ track: stream.getTracks()[0], maxBufferSize: 1 });
    worker.postMessage({ frames: readable }, [readable]);
  } else {
    // Only a new picture is sent, so a camera that freezes counts as lost.
    const next = async () => {
      if (video.srcObject !== stream) return;
      const picture = await createImageBitmap(video);
      worker.postMessage({ picture }, [picture]);
      video.requestVideoFrameCallback(next);
    };
    video.requestVideoFrameCallback(next);
  }
  return () => (video.srcObject = null);
}

async function microphone(stream, worker) {
  const context = new AudioContext();
  await context.audioWorklet.addModule("microphone.js");
  const tap = new AudioWorkletNode(context, "tap", { numberOfOutputs: 0, channelCount: 1, channelCountMode: "explicit" });
  worker.postMessage({ sound: tap.port, rate: context.sampleRate }, [tap.port]);
  worker.onmessage = ({ data }) => (document.querySelector("#level").value = data);
  context.createMediaStreamSource(stream).connect(tap);
  return () => context.close();
}

const DEVICES = {
  signs: [{ video: { width: 640, height: 480, facingMode: "user" } }, camera],
  speech: [{ audio: RAW }, microphone],
};

export class Senses {
  #open = new Map(); // By button: its worker, and what releases its device.
  #settings = {};

  constructor() {
    document.addEventListener("visibilitychange", () => this.#tell({ hidden: document.hidden }));
  }

  follow(offsetS, busy) {
    if (offsetS !== this.#settings.offsetS || busy !== this.#settings.busy) this.#tell({ offsetS, busy });
  }

  close() {
    for (const button of this.#open.keys()) this.#release(button);
  }

  async toggle(button) {
    if (this.#open.has(button)) return this.#release(button);
    const refusal = document.querySelector("#refusal");
    const [constraints, begin] = DEVICES[button.dataset.sense];
    const worker = new Worker("sender.js");
    let track;
    button.disabled = refusal.hidden = true;
    try {
      const stream = await navigator.mediaDevices.getUserMedia(constraints);
      [track] = stream.getTracks();
      const release = await begin(stream, worker);
      const awake = navigator.wakeLock?.request().catch(() => null); // A phone that sleeps stops the robot.
      this.#open.set(button, { worker, track, release, awake });
      this.#tell({ address: addressOf("media") });
      track.addEventListener("ended", () => this.#release(button));
    } catch {
      track?.stop();
      worker.terminate();
      refusal.hidden = false;
    }
    button.disabled = false;
    button.dataset.on = this.#open.has(button);
    button.closest("section").scrollIntoView({ block: "nearest" });
    if (document.activeElement === document.body) button.focus(); // Unless the user has moved on meanwhile.
  }

  #release(button) {
    const { worker, track, release, awake } = this.#open.get(button) ?? {};
    if (!this.#open.delete(button)) return;
    worker.terminate();
    track.stop();
    release();
    awake?.then((lock) => lock?.release());
    button.dataset.on = false;
  }

  #tell(changes) {
    Object.assign(this.#settings, changes);
    for (const { worker } of this.#open.values()) worker.postMessage({ settings: this.#settings });
  }
}
