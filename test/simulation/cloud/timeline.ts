interface Event {
  time: number;
  action: (() => void) | null;
}

const promisesSettled = () => new Promise(setImmediate);

/** Virtual time. Events run one at a time, each followed by all the promise callbacks that it lets loose. */
export class Timeline {
  /** Latest first; of two at the same time, the one that was added first runs first. */
  private readonly events: Event[] = [];
  stopped = false;

  constructor(public now: number) {}

  /** Gives the function that cancels it. */
  after(ms: number, action: () => void) {
    const event: Event = { time: this.now + Math.max(0, Math.ceil(ms)), action };
    let index = this.events.length;
    while (index > 0 && this.events[index - 1].time <= event.time) index--;
    this.events.splice(index, 0, event);
    return () => {
      event.action = null;
    };
  }

  sleep(ms: number) {
    return new Promise<void>((resolve) => this.after(ms, resolve));
  }

  /** Runs for `ms`, or until `isDone`. */
  async run(ms: number, isDone = () => false) {
    const end = this.now + ms;
    await promisesSettled();
    while (!this.stopped && !isDone()) {
      const event = this.events.at(-1);
      if (!event || event.time > end) {
        this.now = end;
        return;
      }
      this.events.pop();
      if (!event.action) continue;
      this.now = event.time;
      event.action();
      await promisesSettled();
    }
  }
}
