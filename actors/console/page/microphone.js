// Runs in the browser's audio thread, and hands on its samples about 20 ms at a time.
registerProcessor("tap", class extends AudioWorkletProcessor {
  samples = [];

  process([[input = []]]) {
    this.samples.push(...input);
    if (this.samples.length >= sampleRate / 50) {
      this.port.postMessage({ samples: new Float32Array(this.samples.splice(0)), sensedMs: Date.now() });
    }
    return true;
  }
});
