import assert from "node:assert/strict";
import { test } from "node:test";
import { Crowd, radius } from "./crowd.js";
import { Interest } from "./interest.js";
import { run } from "./run.js";
import { setups } from "./setups.js";
import { Person, Published } from "./state.js";
import { verify } from "./verify.js";

const size = { entities: 4000, clients: 3, seed: 1 };

for (const setup of ["views", "encoders"] as const) {
	test(`${setup} delivers the crowd`, () => {
		const figures = run({ ...size, setup, seconds: 1 });
		assert.equal(figures.wrong_entities, 0);
		assert.ok(Math.abs(figures.visible / (0.025 * Math.PI * radius ** 2) - 1) < 0.2, `${figures.visible} are visible`);
		assert.ok(figures.sent_error_max_m > 0.09, "the peer should use all of the tolerance");
	});
}

test("each kind of wrong entity is counted", () => {
	const crowd = new Crowd(size);
	const published = new Published(crowd);
	const setup = new setups.encoders(size, published);
	const packets: Uint8Array[] = [];
	new Interest(crowd, published, setup).replicate(packets);
	const client = setup.newClient();
	client.decode(packets[0]);
	const { people } = client.state;
	const [[missing], [, misplaced], [, turned], [, hurt]] = people.entries();
	const faults = [
		() => people.delete(missing),
		() => people.set("ghost", new Person()),
		() => (misplaced.xy += 100),
		() => (turned.heading += 5),
		() => hurt.health--,
	];
	assert.equal(verify(crowd, 0, client).wrong, 0);
	faults.forEach((fault, i) => {
		fault();
		assert.equal(verify(crowd, 0, client).wrong, i + 1);
	});
});
