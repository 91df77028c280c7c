import { FlatCamera, Gestures, join } from "dunlin/page";

const seaRadius = 50; // as in game.go
const colours = { sea: "#0d3a5c", fish: "#7fc8e8", yours: "#ffc247", others: "#ff6b6b" };

const status = /** @type {HTMLOutputElement} */ (document.querySelector("output"));
const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));

// This shows how the connection is, and joins again when the server has been restarted.
const client = await join("/");
const eaten = client.component("Shark").field("Eaten");
const yours = client.component("Shark").field("Yours");

const edge = 1.1 * seaRadius;
const camera = new FlatCamera(canvas, { bounds: { left: -edge, bottom: -edge, right: edge, top: edge } });
new Gestures(canvas, {
	camera,
	tap(at) {
		const { x, y } = camera.toWorld(at);
		client.send("SwimTo", { Place: { X: x, Y: y } });
	},
});

/**
 * Draws an entity as a triangle that points where it is going.
 * @param {CanvasRenderingContext2D} pen @param {number} row @param {number} size @param {string} colour
 */
function draw(pen, row, size, colour) {
	pen.beginPath();
	for (const corner of [0, 2.7, -2.7]) {
		const angle = client.headings[row] + corner;
		pen.lineTo(client.positions[3 * row] + size * Math.cos(angle), client.positions[3 * row + 1] + size * Math.sin(angle));
	}
	pen.fillStyle = colour;
	pen.fill();
}

requestAnimationFrame(function frame(now) {
	client.update(now);
	const pen = camera.begin(); // it draws in metres, with Y up
	pen.beginPath();
	pen.arc(0, 0, seaRadius + 2, 0, 2 * Math.PI);
	pen.fillStyle = colours.sea;
	pen.fill();

	// Entities are the rows of typed arrays, which each update may reorder.
	for (let row = 0; row < client.count; row++) {
		if (client.template(row) === "fish") draw(pen, row, 0.5, colours.fish);
		else draw(pen, row, 2.5, yours.data[row] ? colours.yours : colours.others);
		if (yours.data[row]) status.textContent = `Click to swim. Fish eaten: ${eaten.data[row]}`;
	}
	requestAnimationFrame(frame);
});
