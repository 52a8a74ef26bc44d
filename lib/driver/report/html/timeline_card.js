// One case's timeline, and what a pointer, a finger and the keyboard do on it.

/** In pixels: how near a change must be to be picked, and how far a press must move to zoom. */
const REACH = { pointer: 5, touch: 14, drag: 12 };

/** How many runs the closest view has, and how many stand on each side of a linked change. */
const ZOOM = { leastRuns: 4, aroundChange: 40 };

class TimelineCard {
  /** It starts with the `latest` runs, or zoomed in on the change `chosen`. */
  constructor(entry, latest, colourOf, chosen = null) {
    this.entry = entry;
    this.colourOf = colourOf;
    this.points = timelinePoints(entry);
    const count = entry.runs.length;
    this.all = extent(this.points.length ? this.points.map(({ place }) => place) : [0]);
    this.whole = latest < count ? [count - latest, count - 1] : this.all;
    this.range = chosen
      ? this.within(chosen.from - ZOOM.aroundChange, chosen.to + ZOOM.aroundChange) : this.whole;
    this.current = chosen;
    this.readout = html("p", { class: "readout", role: "status" });
    this.holder = fitted(
      html("div", { class: "plot", tabindex: 0, role: "application", "aria-label": entry.id }),
      (width) => this.draw(width));
    const actions = {
      ArrowLeft: () => this.stepRun(-1),
      ArrowRight: () => this.stepRun(1),
      Home: () => this.goTo(this.points[0]),
      End: () => this.goTo(this.points.at(-1)),
      p: () => this.stepChange(-1),
      n: () => this.stepChange(1),
      "+": () => this.zoom(1 / 3),
      "=": () => this.zoom(1 / 3),
      "-": () => this.zoom(3),
      Escape: () => this.show(this.whole),
    };
    this.holder.addEventListener("keydown", (event) => {
      const isShortcut = event.ctrlKey || event.metaKey || event.altKey;
      if (isShortcut || !Object.hasOwn(actions, event.key)) return;
      event.preventDefault();
      actions[event.key]();
    });
    this.holder.addEventListener("dblclick", actions.Escape);
    this.followPointer();
    const buttons = [["‹", "Previous change", "p"], ["›", "Next change", "n"],
      ["+", "Zoom in", "+"], ["−", "Zoom out", "-"], ["Reset", "Reset the zoom", "Escape"],
    ].map(([text, title, name]) => {
      const button = html("button", { title, "aria-label": title, tabindex: -1 }, text);
      button.addEventListener("click", actions[name]);
      return button;
    });
    this.element = html("figure", { class: "card" },
      html("div", { class: "bar" }, html("h3", {}, breakable(entry.id)),
        html("span", { class: "quiet" }, entry.program), html("span", { class: "tools" }, buttons)),
      this.holder, this.readout);
  }

  draw(width = this.width) {
    this.width = width;
    this.view =
      timelinePlot(this.entry, this.points, this.range, width, this.colourOf, this.current);
    this.brush = svg("rect", { class: "brush", y: 0, height: TIMELINE.height, width: 0 });
    this.view.plot.append(this.brush);
    this.holder.replaceChildren(this.view.plot);
    this.pick(this.current);
  }

  show(range) {
    this.range = range;
    this.draw();
  }

  /** Names a run or a change. */
  pick(item) {
    this.current = item;
    this.view.highlight(item);
    this.readout.textContent = item ? timelineText(this.entry, item) : "";
  }

  /** Picks it, and brings it into view. */
  goTo(item) {
    if (!item) return;
    this.current = item;
    const [first, last] = this.range;
    const isInView = this.place >= first && this.place <= last;
    this.show(isInView ? this.range : this.around(this.place, last - first));
  }

  /** Of the current run or change. */
  get place() {
    return this.current?.from ?? this.current?.place;
  }

  within(first, last) {
    return [Math.max(this.all[0], first), Math.min(this.all[1], last)];
  }

  around(place, length) {
    const [oldest, newest] = this.all;
    const first = Math.max(oldest, Math.min(Math.round(place - length / 2), newest - length));
    return this.within(first, first + length);
  }

  zoom(factor) {
    const [first, last] = this.range;
    const middle = this.place >= first && this.place <= last ? this.place : (first + last) / 2;
    this.show(this.around(middle, Math.max(ZOOM.leastRuns, Math.round((last - first) * factor))));
  }

  /** Where the current item stands, or else just outside the view. A change precedes its run. */
  origin(direction) {
    if (!this.current) return direction > 0 ? this.range[0] - 0.75 : this.range[1] + 0.25;
    return this.place - (isChange(this.current) ? 0.5 : 0);
  }

  stepRun(direction) {
    const from = this.origin(direction);
    this.goTo(direction > 0
      ? this.points.find(({ place }) => place > from)
      : this.points.findLast(({ place }) => place < from));
  }

  stepChange(direction) {
    const { changes } = this.entry;
    const from = this.origin(direction);
    if (changes.includes(this.current)) {
      this.goTo(changes[changes.indexOf(this.current) + direction]);
    } else if (direction > 0) {
      this.goTo(changes.find((change) => change.from - 0.5 > from));
    } else {
      this.goTo(changes.findLast((change) => change.from - 0.5 < from));
    }
  }

  /** Pointing or tapping picks, and dragging sideways zooms in. */
  followPointer() {
    const { holder } = this;
    const spot = ({ clientX, clientY }) =>
      new DOMPoint(clientX, clientY).matrixTransform(this.view.plot.getScreenCTM().inverse());
    const point = (event) => this.pick(
      this.view.itemAt(spot(event), event.pointerType === "touch" ? REACH.touch : REACH.pointer));
    let start = null;
    const release = () => {
      start = null;
      this.brush.setAttribute("width", 0);
    };
    holder.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      start = spot(event).x;
      holder.setPointerCapture(event.pointerId);
      point(event);
    });
    holder.addEventListener("pointermove", (event) => {
      point(event);
      if (start === null) return;
      const [from, to] = extent([start, spot(event).x]);
      filled(this.brush, { x: from, width: to - from }, []);
    });
    holder.addEventListener("pointercancel", release);
    holder.addEventListener("pointerup", (event) => {
      const [from, to] = extent([start ?? spot(event).x, spot(event).x]);
      release();
      if (to - from <= REACH.drag) return;
      this.show([Math.floor(this.view.placeAt(from)), Math.ceil(this.view.placeAt(to))]);
    });
  }
}
