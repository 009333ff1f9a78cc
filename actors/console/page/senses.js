// Streams the browser's webcam and microphone. Each message begins with its sample rate, or 0 for a JPEG.
const WIDTH = 640;
const HEIGHT = 480;
const QUALITY = 0.8;
const MAX_BACKLOG_BYTES = 200_000; // What cannot be sent now is dropped: a late command is worse than none.

const message = (rate, data) => new Blob([new Uint32Array([rate]), data]);

async function camera(stream, send) {
  const video = document.querySelector("#video");
  const canvas = new OffscreenCanvas(WIDTH, HEIGHT);
  const context = canvas.getContext("2d", { alpha: false, willReadFrequently: true });
  video.srcObject = stream;
  await video.play();
  // Only a new picture is sent, so a camera that freezes, or a hidden tab, counts as lost.
  async function next() {
    if (video.srcObject !== stream) return;
    const scale = Math.max(WIDTH / video.videoWidth, HEIGHT / video.videoHeight);
    const [width, height] = [video.videoWidth * scale, video.videoHeight * scale];
    context.drawImage(video, (WIDTH - width) / 2, (HEIGHT - height) / 2, width, height);
    send(message(0, await canvas.convertToBlob({ type: "image/jpeg", quality: QUALITY })));
    video.requestVideoFrameCallback(next);
  }
  video.requestVideoFrameCallback(next);
  return () => (video.srcObject = null);
}

async function microphone(stream, send) {
  const context = new AudioContext();
  await context.audioWorklet.addModule("microphone.js");
  const tap = new AudioWorkletNode(context, "tap", { numberOfOutputs: 0, channelCount: 1, channelCountMode: "explicit" });
  tap.port.onmessage = ({ data }) => {
    send(message(context.sampleRate, data));
    document.querySelector("#level").value = Math.sqrt(Math.max(0, ...data)).toFixed(1);
  };
  context.createMediaStreamSource(stream).connect(tap);
  return () => context.close();
}

const RAW = { channelCount: 1, echoCancellation: false, noiseSuppression: false, autoGainControl: false };
const DEVICES = {
  signs: [{ video: { width: WIDTH, height: HEIGHT, facingMode: "user" } }, camera],
  speech: [{ audio: RAW }, microphone],
};

export function useSenses(send, backlog) {
  const open = new Map();
  const sendIfFree = (data) => backlog() < MAX_BACKLOG_BYTES && send(data);

  async function set(button, wanted) {
    if (button.disabled) return;
    open.get(button)?.();
    open.delete(button);
    const refusal = document.querySelector("#refusal");
    button.disabled = refusal.hidden = true;
    let track;
    try {
      if (wanted) {
        const [constraints, begin] = DEVICES[button.dataset.sense];
        const stream = await navigator.mediaDevices.getUserMedia(constraints);
        [track] = stream.getTracks();
        const release = await begin(stream, sendIfFree);
        open.set(button, () => {
          track.stop();
          release();
        });
        track.addEventListener("ended", () => set(button, false));
      }
    } catch {
      track?.stop();
      refusal.hidden = false;
    }
    button.disabled = false;
    button.ariaPressed = open.has(button);
    if (document.activeElement === document.body) button.focus(); // Unless the user has moved on meanwhile.
  }

  return { set, close: () => [...open.keys()].forEach((button) => set(button, false)) };
}
