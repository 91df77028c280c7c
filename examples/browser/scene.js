import { connect } from "dunlin";
import { instances, points, Stage } from "dunlin/three";
import * as THREE from "three";

const client = await connect("/");
const stage = new Stage(client);
const geometry = new THREE.ConeGeometry(0.5, 2, 4).rotateZ(-Math.PI / 2); // models face +X, with Z up
stage.show("bird", {
	high: { to: 120, mesh: instances({ geometry, material: new THREE.MeshNormalMaterial({ flatShading: true }) }) },
	low: { to: 1000, mesh: points(new THREE.PointsMaterial({ color: "lightsteelblue" })) },
});

const camera = new THREE.PerspectiveCamera(60).translateY(-190).translateZ(45).rotateX(1.3);
const renderer = new THREE.WebGLRenderer({ antialias: true });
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
