// The hero example in a browser, on a 2D canvas.
import type { Pose } from "dunlin";
import { join } from "dunlin/page";
import { type Controls, fingerprint, type Game, type Runner } from "./game.gen.js";

const topSpeed = 5;
const acceleration = 40;
const bodyRadius = 0.5; // as in main.go

/** The same as step in main.go. Where the two differ, the server corrects the hero. */
function step(pose: Pose, { Velocity: v }: Runner, { Move, Aim }: Controls, dt: number): void {
	const speed = topSpeed / Math.max(1, Math.hypot(Move.X, Move.Y));
	const x = Move.X * speed - v.X;
	const y = Move.Y * speed - v.Y;
	const share = Math.min(1, (acceleration * dt) / Math.hypot(x, y));
	v.X += x * share;
	v.Y += y * share;
	pose.x += v.X * dt;
	pose.y += v.Y * dt;
	pose.heading = Aim;
}

const canvas = document.querySelector("canvas") as HTMLCanvasElement;
const status = document.querySelector("output") as HTMLOutputElement;
const g = canvas.getContext("2d") as CanvasRenderingContext2D;
const client = await join<Game>("/", { fingerprint });
const hero = client.predict("Runner", step);

const held = new Set<string>();
let aim = 0;
let firedAt = -Infinity;
let hits = 0;

function controls(Fire: boolean): Controls {
	const down = (letter: string, arrow: string) => Number(held.has(`Key${letter}`) || held.has(`Arrow${arrow}`));
	return { Move: { X: down("D", "Right") - down("A", "Left"), Y: down("W", "Up") - down("S", "Down") }, Aim: aim, Fire };
}

function aimAt(e: PointerEvent): void {
	aim = Math.atan2(innerHeight / 2 - e.clientY, e.clientX - innerWidth / 2);
}

addEventListener("keydown", (e) => held.add(e.code));
addEventListener("keyup", (e) => held.delete(e.code));
addEventListener("blur", () => held.clear());
addEventListener("pointermove", aimAt);
addEventListener("pointerdown", (e) => {
	aimAt(e);
	if (client.state !== "connected" || client.time < firedAt + 0.15) return;
	firedAt = client.time;
	client.sendInput(controls(true)); // unlike setInput, it counts even if the click is over before the tick
});
client.onEvent("Hit", () => hits++);

function draw(x: number, y: number): void {
	canvas.width = innerWidth * devicePixelRatio;
	canvas.height = innerHeight * devicePixelRatio;
	const scale = Math.min(canvas.width, canvas.height) / 44;
	g.setTransform(scale, 0, 0, -scale, canvas.width / 2 - x * scale, canvas.height / 2 + y * scale);
	g.fillStyle = "#1d2733";
	for (let i = -100; i <= 100; i += 4) {
		g.fillRect(4 * Math.round(x / 4) + i, y - 100, 0.1, 200);
		g.fillRect(x - 100, 4 * Math.round(y / 4) + i, 200, 0.1);
	}
	for (let row = 0; row < client.count; row++) {
		const zombie = client.template(row) === "zombie";
		g.save();
		g.translate(client.positions[3 * row], client.positions[3 * row + 1]);
		g.rotate(client.headings[row]);
		if (row === hero.row) {
			g.fillStyle = client.time < firedAt + 0.1 ? "#fff3c4" : "#ffffff18";
			g.fillRect(0, -0.05, 50, 0.1);
		}
		g.fillStyle = zombie ? "#7ee08a" : row === hero.row ? "#ffb454" : "#5cc8ff";
		g.beginPath();
		g.arc(0, 0, bodyRadius, 0, 2 * Math.PI);
		for (const side of zombie ? [-0.4, 0.4] : [0]) g.rect(0, side - 0.1, 1, 0.2);
		g.fill();
		g.restore();
	}
}

requestAnimationFrame(function frame(now) {
	if (client.ended) return;
	requestAnimationFrame(frame);
	client.setInput(controls(false));
	client.update(now);
	if (hero.row < 0) return;
	const [x, y] = client.positions.subarray(3 * hero.row);
	draw(x, y);
	status.value = `at ${x.toFixed(1)}, ${y.toFixed(1)} · ${hits} shot · ${hero.corrections} corrections`;
});
