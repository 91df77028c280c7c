import type { Page } from "playwright-core";
import { test as base, expect, findColour } from "./harness.js";
import { scriptSite } from "./site.js";

declare const lab: typeof import("./three.page.js").lab;

const test = base.extend<{ page: Page }>({
	page: async ({ open, running }, use) => {
		const server = await scriptSite("e2e/three.page.ts");
		running.push(server);
		await use(await open(server, { width: 400, height: 400 }));
	},
});

test("instances and points have their entities' places and tints, also after their batches have grown", async ({ page }) => {
	const buffers = await page.evaluate(() => {
		const { THREE, client, stage, renderer } = lab;
		const gl = renderer.getContext();
		const made: WebGLBuffer[] = [];
		const create = gl.createBuffer.bind(gl);
		gl.createBuffer = () => made[made.push(create()) - 1];
		const mesh = { geometry: new THREE.PlaneGeometry(4, 2), material: new THREE.MeshBasicMaterial(), tinted: true };
		stage.show("box", { off: { mesh: lab.instances(mesh) } });
		stage.show("dot", { off: { mesh: lab.points(new THREE.PointsMaterial({ size: 4, vertexColors: true })) } });
		const alive: number[] = [];
		for (let round = 0; round < 3; round++) {
			for (let i = 0; i < 500; i++) client.add(i % 2 ? "box" : "dot", 100);
			lab.draw();
			alive.push(made.filter((buffer) => gl.isBuffer(buffer)).length);
		}
		stage.tint(client.row(client.add("box", 10, 5)), "#ff8000");
		stage.tint(client.row(client.add("dot", -10, -5)), "#00ffff");
		client.headings[client.count - 2] = Math.PI / 2;
		lab.draw();
		return alive;
	});
	expect(await findColour(page, 0xff8000)).toMatchObject({ left: 290, right: 309, top: 130, bottom: 169 });
	expect(await findColour(page, 0x00ffff)).toMatchObject({ left: 98, right: 101, top: 248, bottom: 251 });
	expect(buffers).toEqual([buffers[0], buffers[0], buffers[0]]);
});

test("an instance is exact 4,000 km from the origin", async ({ page }) => {
	await page.evaluate(() => {
		const { THREE, client, stage, camera } = lab;
		stage.show("", {
			off: { mesh: lab.instances({ geometry: new THREE.PlaneGeometry(), material: new THREE.MeshBasicMaterial() }) },
		});
		client.add("box", 4e6 + 0.1);
		camera.position.x = 4e6;
		lab.draw();
	});
	expect(await findColour(page, 0xffffff)).toMatchObject({ left: 196, right: 205 });
});

test("a shader of the user's own gets each entity's data", async ({ page }) => {
	await page.evaluate(() => {
		const { THREE, client, stage } = lab;
		const material = new THREE.ShaderMaterial({
			vertexShader: `attribute vec4 instanceData; attribute vec2 instanceData2; varying vec4 colour;
				void main() {
					colour = vec4(instanceData.w, instanceData2, 1);
					gl_Position = projectionMatrix * modelViewMatrix * instanceMatrix * vec4(position, 1);
				}`,
			fragmentShader: "varying vec4 colour; void main() { gl_FragColor = colour; }",
		});
		stage.show("", { off: { mesh: lab.instances({ geometry: new THREE.PlaneGeometry(), material }, { floats: 6 }) } });
		client.add("box", 5);
		client.add("box", 0);
		stage.representation.data.set([1, 0.2, 0.6], 8 + 3);
		lab.draw();
	});
	expect(await findColour(page, 0xff3399)).toMatchObject({ count: 100, left: 195 });
});

test("skinned instances look just as animated actors do", async ({ page }) => {
	const flat = 0x8080ff;
	const show = (as: "actor" | "mesh", clip: number, phase: number) =>
		page.evaluate(
			([as, clip, phase]) => {
				const { client, stage, limb, clips } = lab;
				const options = { once: [1] };
				const shown = as === "actor" ? lab.animated(limb, clips, options) : lab.skinned(limb(), clips, options);
				stage.show("", { off: { [as]: shown } });
				if (client.count === 0) client.add("limb", 0);
				client.animation.Clip.data[0] = clip;
				client.time = phase;
				lab.draw();
			},
			[as, clip, phase] as const,
		);
	for (const as of ["actor", "mesh"] as const) {
		await show(as, 0, 3.52); // between two baked poses, in the fourth loop
		expect(await findColour(page, flat), as).toMatchObject({ left: 200, right: 291, top: 190, bottom: 209 });
		await show(as, 1, 9); // long after its end, the tip is still twisted, and its normal with it
		expect(await findColour(page, 0x8011bf, 3), as).toMatchObject({ right: 239, top: 195, bottom: 204 });
		await show(as, 7, 9); // a clip that there is not
		expect(await findColour(page, flat), as).toMatchObject({ left: 200, right: 339 });
	}
});

test("skinned instances cast the shadow of their pose", async ({ page }) => {
	await page.evaluate(() => {
		const { THREE, client, stage, renderer, clips } = lab;
		const sun = new THREE.DirectionalLight(0xffffff, 0.001).translateY(10).translateZ(10);
		const ground = new THREE.Mesh(new THREE.PlaneGeometry(40, 40), new THREE.ShadowMaterial({ color: 0xff0000 }));
		const model = lab.limb();
		renderer.shadowMap.enabled = sun.castShadow = ground.receiveShadow = model.children[0].castShadow = true;
		Object.assign(sun.shadow.camera, { left: -20, right: 20, top: 20, bottom: -20 });
		(model.children[0] as InstanceType<typeof THREE.Mesh>).material = new THREE.MeshLambertMaterial({ side: THREE.DoubleSide });
		stage.add(sun, ground).show("", { off: { mesh: lab.skinned(model, clips) } });
		client.add("limb", 0, 0, 5);
		client.time = 0.6;
		lab.draw();
	});
	expect(await findColour(page, 0xff0000, 60)).toMatchObject({ right: expect.closeTo(299, -1), y: expect.closeTo(250, -1) });
});

test("a renderer with a reversed depth buffer shows and picks what is in view", async ({ page }) => {
	const [picked, id] = await page.evaluate(() => {
		const { THREE, client, stage } = lab;
		const renderer = new THREE.WebGLRenderer({ reversedDepthBuffer: true, preserveDrawingBuffer: true });
		const camera = new THREE.PerspectiveCamera(90).translateZ(20);
		renderer.setSize(400, 400);
		lab.renderer.domElement.replaceWith(renderer.domElement);
		const mesh = lab.instances({ geometry: new THREE.PlaneGeometry(2, 2), material: new THREE.MeshBasicMaterial() });
		stage.show("", { off: { mesh }, radius: 1 });
		const id = client.add("box", 10);
		for (let i = 0; i < 3; i++) {
			stage.update(camera);
			renderer.render(stage, camera);
		}
		return [stage.pick(camera, { x: 0.5, y: 0 }), id];
	});
	expect(await findColour(page, 0xffffff)).toMatchObject({ left: 290, right: 309 });
	expect(picked).toBe(id);
});

test("instances of a geometry with morph targets have its plain shape", async ({ page }) => {
	await page.evaluate(() => {
		const { THREE, client, stage } = lab;
		const geometry = new THREE.PlaneGeometry(2, 2);
		geometry.morphAttributes.position = [new THREE.PlaneGeometry(8, 8).attributes.position];
		stage.show("", { off: { mesh: lab.instances({ geometry, material: new THREE.MeshBasicMaterial() }) } });
		client.add("box", 0);
		lab.draw();
	});
	expect(await findColour(page, 0xffffff)).toMatchObject({ left: 190, right: 209 });
});
