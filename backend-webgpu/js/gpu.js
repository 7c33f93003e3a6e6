// The browser's WebGPU, for Rust that names objects by number and describes them in JSON.

/** Something that the browser has been asked for. */
export class Request {
  /**
   * @param {string | undefined} features those of a device, in JSON; without them, it asks what the adapter has
   * @param {() => void} progress
   */
  constructor(features, progress) {
    /** @type {Gpu | string | undefined} */
    this.answer = undefined;
    /** @type {string | undefined} */
    this.refusal = undefined;
    ask(features, progress)
      .then((answer) => (this.answer = answer))
      .catch((error) => (this.refusal = error.message))
      .finally(progress);
  }
}

/**
 * An adapter gives only one device, so each request has its own.
 * @param {string | undefined} features
 * @param {() => void} progress
 */
async function ask(features, progress) {
  if (!navigator.gpu) {
    throw new Error(isSecureContext ? "this browser has no WebGPU" : "WebGPU needs a page from https or localhost");
  }
  const adapter = await navigator.gpu.requestAdapter();
  if (!adapter) throw new Error("this browser has WebGPU, but offers no adapter");
  /** @type {Record<string, number>} */
  const limits = {};
  for (const name in adapter.limits) {
    const value = Reflect.get(adapter.limits, name);
    if (typeof value === "number") limits[name] = value;
  }
  if (features !== undefined) {
    return new Gpu(await adapter.requestDevice({ requiredFeatures: JSON.parse(features), requiredLimits: limits }), progress);
  }
  const { vendor, architecture, description, isFallbackAdapter, subgroupMinSize, subgroupMaxSize } = adapter.info;
  const info = { vendor, architecture, description, isFallbackAdapter, subgroupMinSize, subgroupMaxSize };
  return JSON.stringify({ ...info, browser: navigator.userAgent, features: [...adapter.features], limits });
}

export class Gpu {
  /**
   * @param {GPUDevice} device
   * @param {() => void} progress
   */
  constructor(device, progress) {
    this.device = device;
    this.progress = progress;
    /** @type {any[]} By their numbers. The first is the device. */
    this.objects = [device];
    /** @type {number[]} */
    this.free = [];
    this.completed = 0;
    /** @type {Promise<unknown>} What the next serial completes after. */
    this.latest = Promise.resolve();
    /** @type {string | undefined} */
    this.loss = undefined;
    // The browser drops the work that an error concerns, so nothing after it could be trusted.
    device.onuncapturederror = (event) => this.lose(event.error.message);
    device.lost.then((info) => this.lose(info.message || "the browser closed the device"));
  }

  /** @param {string} cause */
  lose(cause) {
    this.loss ??= cause;
    this.progress();
  }

  /**
   * Puts objects in place of `{"$": number}`, and leaves out the members that are null.
   * @param {any} value
   * @returns {any}
   */
  revive(value) {
    if (typeof value !== "object" || value === null) return value;
    if (Array.isArray(value)) return value.map((element) => this.revive(element));
    if (value.$ !== undefined) return this.objects[value.$];
    for (const name in value) value[name] = this.revive(value[name]) ?? undefined;
    return value;
  }

  /** @param {unknown} object */
  keep(object) {
    const number = this.free.pop() ?? this.objects.length;
    this.objects[number] = object;
    return number;
  }

  /**
   * @param {number} maker
   * @param {string} method
   * @param {string} descriptor
   */
  create(maker, method, descriptor) {
    return this.keep(this.objects[maker][method](this.revive(JSON.parse(descriptor))));
  }

  /** @param {number} number */
  destroy(number) {
    const object = this.objects[number];
    object.destroy?.();
    object.unconfigure?.();
    this.objects[number] = undefined;
    this.free.push(number);
  }

  close() {
    this.device.destroy();
  }

  /**
   * @param {number} buffer
   * @param {number} offset
   * @param {Uint8Array<ArrayBuffer>} bytes
   */
  write(buffer, offset, bytes) {
    this.device.queue.writeBuffer(this.objects[buffer], offset, bytes);
  }

  /**
   * @param {number} buffer one that `signal` has mapped
   * @param {number} offset
   * @param {Uint8Array} bytes
   */
  read(buffer, offset, bytes) {
    const object = this.objects[buffer];
    // A range can be asked for only once in each mapping.
    object.contents ??= object.getMappedRange();
    bytes.set(new Uint8Array(object.contents, offset, bytes.length));
  }

  /** @param {number} buffer */
  unmap(buffer) {
    const object = this.objects[buffer];
    object.contents = undefined;
    if (object.mapState !== "unmapped") object.unmap();
  }

  /**
   * Completes a serial once all that has been submitted has run, and these buffers are mapped.
   * @param {number} serial
   * @param {Uint32Array} readbacks
   */
  signal(serial, readbacks) {
    const mappings = Array.from(readbacks, (buffer) => this.objects[buffer].mapAsync(GPUMapMode.READ));
    this.latest = Promise.all([this.latest, this.device.queue.onSubmittedWorkDone(), ...mappings]).then(
      () => {
        this.completed = serial;
        this.progress();
      },
      (error) => this.lose(error.message),
    );
  }

  /** @param {HTMLCanvasElement | OffscreenCanvas | number} canvas the canvas, or its `data-raw-handle` */
  createSurface(canvas) {
    const found = typeof canvas === "number" ? document.querySelector(`canvas[data-raw-handle="${canvas}"]`) : canvas;
    const context = /** @type {HTMLCanvasElement | null} */ (found)?.getContext("webgpu");
    if (!context) throw new Error("the canvas is gone, or has a context of another kind");
    context.configure({ device: this.device, format: "rgba8unorm", usage: GPUTextureUsage.COPY_DST, alphaMode: "opaque" });
    return this.keep(context);
  }

  /**
   * @param {number} surface
   * @param {number} frame
   */
  present(surface, frame) {
    /** @type {[GPUCanvasContext, GPUTexture]} */
    const [context, texture] = [this.objects[surface], this.objects[frame]];
    const { width, height } = texture;
    if (context.canvas.width !== width || context.canvas.height !== height) Object.assign(context.canvas, { width, height });
    const encoder = this.device.createCommandEncoder();
    encoder.copyTextureToTexture({ texture }, { texture: context.getCurrentTexture() }, [width, height]);
    this.device.queue.submit([encoder.finish()]);
  }
}
