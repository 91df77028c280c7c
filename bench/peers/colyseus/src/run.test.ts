import assert from "node:assert/strict";
import { test } from "node:test";
import { Crowd, radius, type Size } from "./crowd.js";
import type { Entity } from "./model.js";
import { Person } from "./plain.js";
import { Mover } from "./reckoning.js";
import { run } from "./run.js";
import { type Client, type Server, setups } from "./setups.js";
import { verify } from "./verify.js";

const size = { entities: 4000, clients: 3, seed: 1 };

for (const setup of ["views", "encoders", "reckoning"] as const) {
	test(`${setup} delivers the crowd`, () => {
		const figures = run({ ...size, setup, seconds: 1 });
		assert.equal(figures.wrong_entities, 0);
		assert.ok(Math.abs(figures.visible / (0.025 * Math.PI * radius ** 2) - 1) < 0.2, `${figures.visible} are visible`);
		assert.ok(figures.sent_error_max_m > 0.09, "the peer should use all of the tolerance");
	});
}

test("dead reckoning delivers a world that is wider than its positions", () => {
	const figures = run({ entities: 50_000, clients: 5, seed: 2, setup: "reckoning", seconds: 0.05 });
	assert.equal(figures.wrong_entities, 0);
});

/** Returns a client that has had a few ticks, and the truth. */
function joined<E extends Entity>(setup: (size: Size, crowd: Crowd) => Server<E>): { crowd: Crowd; client: Client<E> } {
	const crowd = new Crowd(size);
	const server = setup(size, crowd);
	const client = server.newClient(crowd, 0);
	const packets: Uint8Array[] = [];
	for (let tick = 0; tick < 10; tick++) {
		crowd.step();
		server.replicate(packets);
		client.decode(packets[0]);
	}
	return { crowd, client };
}

function assertEachIsCounted<E extends Entity>(crowd: Crowd, client: Client<E>, faults: (() => unknown)[]): void {
	assert.equal(verify(crowd, 0, client).wrong, 0);
	faults.forEach((fault, i) => {
		fault();
		assert.equal(verify(crowd, 0, client).wrong, i + 1);
	});
}

test("each kind of wrong entity is counted", () => {
	const { crowd, client } = joined(setups.encoders);
	const { people } = client;
	const [[missing], [, misplaced], [, turned], [, hurt]] = people.entries();
	assertEachIsCounted(crowd, client, [
		() => people.delete(missing),
		() => people.set("ghost", new Person()),
		() => (misplaced.xy += 100),
		() => (turned.heading += 5),
		() => hurt.health--,
	]);
});

test("each kind of wrong entity is counted under dead reckoning", () => {
	const { crowd, client } = joined(setups.reckoning);
	const { people } = client;
	const [[missing], [, misplaced], [, stopped], [, hurt]] = people.entries();
	assertEachIsCounted(crowd, client, [
		() => people.delete(missing),
		() => people.set("ghost", new Mover()),
		() => (misplaced.xy += 21),
		() => (stopped.velocity = 0),
		() => hurt.health--,
	]);
});
