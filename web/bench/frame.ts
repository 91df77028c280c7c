// The TypeScript half of BenchmarkBrowserFrame in represent/, which hands it each frame's time and packets as a line
// of JSON. It does what newCrowd's client does there, and answers with what that cost.
import { createInterface } from "node:readline";
import { Client, type Conn, type Packet } from "dunlin";
import { type Host, Representation } from "dunlin/represent";
import { meter } from "./meter.js";

let now = 0;
let arrived: Packet[] = [];
let read = 0;
const sent: Uint8Array[] = [];
let sending = 0;
const conn: Conn = {
	reliable: false,
	maxPayload: 1100,
	send(data) {
		sent[sending++] = data;
		return true;
	},
	receive: () => (read < arrived.length ? arrived[read++] : undefined),
	close() {},
};

let enabled = 0;
const host: Host<string, Float64Array> = {
	spawn: () => new Float64Array(7),
	bind() {},
	move(pose, row) {
		for (let k = 0; k < 3; k++) {
			pose[k] = client.positions[3 * row + k];
			pose[3 + k] = client.velocities[3 * row + k];
		}
		pose[6] = client.headings[row];
	},
	enable: () => ++enabled > 0,
	disable() {},
	release() {},
};

const client = new Client({ dial: () => conn }, { clock: () => now });
const representation = new Representation(client, { host });
representation.show("person", {
	high: { to: 20, unseen: 10, max: 8, actor: "person" },
	medium: { to: 80, unseen: 40, max: 200, mesh: { meshes: [{}], previous: true, skinned: true } },
	low: { to: 5000, mesh: { meshes: [{}], previous: true } },
	radius: 1,
});
const viewer = { position: { x: 0.5, y: 0.5, z: 0 }, forward: { x: 0.5, y: 0.5, z: 0 } };
const viewers = [viewer];

const measure = meter(() => {
	representation.setViewers(viewers);
	representation.setOrigin(viewer.position);
	client.update(now);
	representation.update();
});

let start: number | undefined;
for await (const line of createInterface(process.stdin)) {
	const { Now, Arrived }: { Now: number; Arrived: { Data: string; Waited: number }[] } = JSON.parse(line);
	start ??= Now;
	now = 1000 * (Now - start);
	arrived = Arrived.map(({ Data, Waited }) => ({ data: new Uint8Array(Buffer.from(Data, "base64")), waited: Waited }));
	read = 0;
	Object.assign(viewer.position, { x: 50 * Math.cos(Now / 10), y: 50 * Math.sin(Now / 10) });
	Object.assign(viewer.forward, { x: Math.cos(Now / 2), y: Math.sin(Now / 2) });

	const { micros, garbage } = measure();
	if (client.ended) throw client.ended;
	const Sent = sent.slice(0, sending).map((data) => Buffer.from(data).toString("base64"));
	sending = 0;
	const Instances = representation.batches.reduce((sum, batch) => sum + batch.count, 0);
	console.log(JSON.stringify({ Sent, Micros: micros, Garbage: garbage, Instances, Enabled: enabled }));
}
client.close();
