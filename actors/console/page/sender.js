// A worker that streams one device. Each message begins with its time on the run's clock, and with its sample
// rate, or 0 for a JPEG. What cannot be sent now is dropped: a late order is worse than none.
const WIDTH = 640;
const HEIGHT = 480;
const QUALITY = 0.8;
const PERIOD_MS = 25; // Every picture of a webcam's 30 a second,
const BUSY_PERIOD_MS = 90; // or on a busy computer every third.
const MOST_PICTURES = 2; // That the server has not yet answered.
const MOST_SOUND_BYTES = 400_000; // Two seconds.
const LEVEL_CHUNKS = 5;
const RETRY_MS = 500;

let settings = {};
let socket;
let unanswered = 0;
let picturedMs = 0;
let context;

function connect() {
  socket = new WebSocket(settings.address);
  socket.onopen = () => (unanswered = 0);
  socket.onmessage = () => unanswered--;
  socket.onclose = () => setTimeout(connect, RETRY_MS);
}

const isOpen = () => socket?.readyState === WebSocket.OPEN && settings.offsetS !== null;

function send(sensedMs, rate, buffer) {
  const head = new Float64Array([sensedMs / 1000 + settings.offsetS, rate]);
  const message = new Uint8Array(head.byteLength + buffer.byteLength);
  message.set(new Uint8Array(head.buffer));
  message.set(new Uint8Array(buffer), head.byteLength);
  if (isOpen()) socket.send(message);
}

// Nobody sees what a hidden page makes of their hand, so it sends no pictures.
async function sendPicture(picture) {
  const now = Date.now();
  const isDue = now - picturedMs >= (settings.busy ? BUSY_PERIOD_MS : PERIOD_MS);
  if (!isOpen() || !isDue || settings.hidden || unanswered >= MOST_PICTURES) return picture.close();
  picturedMs = now;
  unanswered++;
  context ??= new OffscreenCanvas(WIDTH, HEIGHT).getContext("2d", { alpha: false, willReadFrequently: true });
  const [width, height] = [picture.displayWidth ?? picture.width, picture.displayHeight ?? picture.height];
  const scale = Math.max(WIDTH / width, HEIGHT / height);
  context.drawImage(picture, (WIDTH - width * scale) / 2, (HEIGHT - height * scale) / 2, width * scale, height * scale);
  picture.close();
  const jpeg = await context.canvas.convertToBlob({ type: "image/jpeg", quality: QUALITY });
  send(now, 0, await jpeg.arrayBuffer());
}

async function sendFrames(frames) {
  for await (const frame of frames) await sendPicture(frame);
}

function sendSound(port, rate) {
  let chunks = 0;
  port.onmessage = ({ data: { samples, sensedMs } }) => {
    if (isOpen() && socket.bufferedAmount < MOST_SOUND_BYTES) send(sensedMs, rate, samples.buffer);
    if (++chunks % LEVEL_CHUNKS === 0) postMessage(Math.sqrt(Math.max(0, ...samples)).toFixed(1));
  };
}

onmessage = ({ data }) => {
  if (data.settings) settings = data.settings;
  if (settings.address && !socket) connect();
  if (data.picture) sendPicture(data.picture);
  if (data.frames) sendFrames(data.frames);
  if (data.sound) sendSound(data.sound, data.rate);
};
