import type { Client } from "dunlin";
import { type ActorKind, instances, points, type Stage, type StageLook, type StageStyle } from "dunlin/three";
import { DoubleSide, Group, MathUtils, Mesh, MeshLambertMaterial, PointsMaterial } from "three";
import type { Detail } from "../detail.js";
import type { Game } from "../game.gen.js";
import { bandColours } from "../palette.js";
import { fort, hull, lighthouse, mainsail, pennant, plainShip, shipScale } from "./models.js";

/** The seconds for which a destroyed ship is still seen going down. */
export const sinking = 2.5;
/** The direction from which the wind blows, which only the sails heed. */
const wind = 2;

const paint = () => new MeshLambertMaterial({ vertexColors: true, side: DoubleSide });

/** How one side's ships and buildings are shown. */
export class FleetLook {
	private readonly actorPaint = paint();
	private readonly instancePaint = paint();
	private readonly pointPaint = new PointsMaterial({ size: 6, fog: false });
	private readonly style: (detail: Detail) => StageStyle;
	private readonly look: StageLook;

	constructor(
		stage: Stage,
		client: Client<Game>,
		private readonly side: { name: string; colour: string },
		fortRadius: number,
	) {
		this.pointPaint.onBeforeCompile = (shader) => {
			shader.vertexShader = shader.vertexShader.replace("#include <fog_vertex>", "gl_PointSize = clamp(gl_PointSize, 2.5, 8.0);");
		};
		const actor = shipActor(client, side.colour, this.actorPaint);
		const mesh = instances({ geometry: plainShip(side.colour), material: this.instancePaint });
		const dots = points(this.pointPaint);
		this.style = ({ actors, ships }) => ({
			high: { to: 260, unseen: 30, max: actors, actor },
			medium: { to: 900, unseen: 30, max: ships, mesh },
			low: { to: 6000, unseen: 30, mesh: dots },
			radius: 4,
		});
		this.look = stage.show(`${side.name} ship`, {});
		for (const [kind, geometry] of Object.entries({ fort: fort(side.colour, fortRadius), harbour: lighthouse(side.colour) })) {
			const building = instances({ geometry, material: this.instancePaint });
			stage.show(`${side.name} ${kind}`, { medium: { to: 6000, mesh: building }, radius: 30 });
		}
	}

	restyle(detail: Detail, byBand: boolean): void {
		this.look.setStyle(this.style(detail));
		[this.actorPaint, this.instancePaint].forEach((material, band) => {
			material.color.set(byBand ? "#222" : "#fff");
			material.emissive.set(byBand ? bandColours[band] : "#000").multiplyScalar(0.85);
		});
		this.pointPaint.color.set(byBand ? bandColours[2] : this.side.colour);
	}
}

/** A ship that rides the swell, trims its sail and, in the end, sinks. The client's smoothing banks it. */
function shipActor(client: Client<Game>, colour: string, material: MeshLambertMaterial): ActorKind<Group> {
	const parts = [hull(colour), mainsail(colour), pennant()];
	return {
		create() {
			const ship = new Group().add(...parts.map((geometry) => new Mesh(geometry, material)));
			ship.children[1].position.x = ship.children[2].position.x = 0.7;
			return ship;
		},
		update(ship, row) {
			const [, sail, flag] = ship.children;
			const time = client.time + 0.37 * client.ids[row];
			const across = Math.sin(wind - client.headings[row]);
			const sunk = MathUtils.clamp((client.time - client.gone[row]) / sinking, 0, 1);
			ship.scale.setScalar(shipScale);
			sail.rotation.z = 0.6 * across + 0.04 * Math.sin(3 * time);
			sail.scale.y = -Math.sign(across) || 1;
			flag.rotation.z = wind - client.headings[row] + 0.35 * Math.sin(9 * time);
			ship.position.z += 0.12 * Math.sin(1.9 * time) - 9 * sunk * sunk;
			ship.rotateX(0.06 * Math.sin(1.3 * time) + 0.5 * sunk).rotateY(0.04 * Math.sin(1.7 * time) - 0.6 * sunk);
		},
	};
}
