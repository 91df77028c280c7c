import { join } from "dunlin/page";
import { instances, points, Stage } from "dunlin/three";
import * as THREE from "three";

const client = await join("/");
const stage = new Stage(client);
const geometry = new THREE.ConeGeometry(0.9, 1.6, 4).scale(1, 1, 0.3).rotateZ(-Math.PI / 2); // models face +X, with Z up
stage.show("bird", {
	high: { to: 120, mesh: instances({ geometry, material: new THREE.MeshBasicMaterial({ color: "#14122b" }) }) },
	low: { to: 1000, mesh: points(new THREE.PointsMaterial({ color: "#3d3560" })) },
});

const camera = new THREE.PerspectiveCamera(60).translateY(-185).translateZ(-45).rotateX(1.95);
const renderer = new THREE.WebGLRenderer({ antialias: true, alpha: true });
document.body.append(renderer.domElement);
renderer.setAnimationLoop((now) => {
	client.update(now);
	stage.update(camera);
	renderer.render(stage, camera);
});

function resize() {
	renderer.setSize(innerWidth, innerHeight);
	camera.aspect = innerWidth / innerHeight;
	camera.updateProjectionMatrix();
}
addEventListener("resize", resize);
resize();
