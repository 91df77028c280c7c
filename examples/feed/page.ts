// The feed example in a browser, on a 2D canvas. The server sends only what is on screen, and no finer than a pixel.
import { connect } from "dunlin";

const block = 100;
const citySide = 25 * block;

const canvas = document.querySelector("canvas") as HTMLCanvasElement;
const status = document.querySelector("output") as HTMLOutputElement;
const g = canvas.getContext("2d") as CanvasRenderingContext2D;
const client = await connect("/").catch((error) => {
	status.value = error.message;
	throw error;
});
const silent = client.component("Stale");

/** The middle of the screen, and the metres in a pixel. */
const view = { x: 0, y: 0, resolution: 500 / innerWidth };

function pan(right: number, down: number): void {
	const within = (v: number) => Math.min(Math.max(v, -citySide / 2), citySide / 2);
	view.x = within(view.x - right * view.resolution);
	view.y = within(view.y + down * view.resolution);
}

canvas.addEventListener("pointermove", (e) => e.buttons && pan(e.movementX, e.movementY));
canvas.addEventListener("wheel", (e) => {
	e.preventDefault();
	const old = view.resolution;
	view.resolution = Math.min(Math.max(old * 2 ** (e.deltaY / 400), 0.05), (1.1 * citySide) / Math.min(innerWidth, innerHeight));
	const share = 1 - old / view.resolution; // what is under the pointer stays there
	pan((e.clientX - innerWidth / 2) * share, (e.clientY - innerHeight / 2) * share);
});

function draw(): void {
	canvas.width = innerWidth * devicePixelRatio;
	canvas.height = innerHeight * devicePixelRatio;
	const scale = devicePixelRatio / view.resolution;
	g.setTransform(scale, 0, 0, -scale, canvas.width / 2 - view.x * scale, canvas.height / 2 + view.y * scale);
	g.beginPath();
	for (let x = (block - citySide) / 2; x < citySide / 2; x += block) {
		for (let y = (block - citySide) / 2; y < citySide / 2; y += block) {
			g.moveTo(x + 39, y);
			g.arc(x, y, 39, 0, 2 * Math.PI);
		}
	}
	g.strokeStyle = "#202b39";
	g.lineWidth = 10;
	g.stroke();

	const length = Math.max(12, 6 * view.resolution);
	for (let row = 0; row < client.count; row++) {
		if (!client.placed[row]) continue;
		g.save();
		g.translate(client.positions[3 * row], client.positions[3 * row + 1]);
		g.rotate(client.headings[row]);
		g.fillStyle = client.template(row) === "flare" ? "#ffffff" : silent.has(row) ? "#f2645a" : "#ffc94d";
		g.fillRect(-length / 2, -length / 5, length, length / 2.5);
		g.restore();
	}
}

let rate = 0;
let received = 0;
setInterval(() => {
	rate = client.stats.bytesReceived - received;
	received += rate;
}, 1000);

requestAnimationFrame(function frame(now) {
	if (client.ended) {
		status.value = client.ended.message;
		return;
	}
	requestAnimationFrame(frame);
	const { resolution } = view;
	// The margin lets buses arrive before they are seen.
	client.look({ ...view, halfWidth: 0.55 * innerWidth * resolution, halfHeight: 0.55 * innerHeight * resolution });
	client.update(now);
	draw();
	status.value = `${client.state} · ${client.count} entities · ${resolution.toFixed(2)} m a pixel · ${rate} bytes a second`;
});
