import { DataTexture, LinearFilter, type Material, Matrix4, type Object3D, RedFormat, Vector2, Vector4 } from "three";
import type { Client } from "../index.js";

export interface FogOfWarOptions {
	/** How much of its brightness ground keeps while it is unexplored, and once it is explored. Absent means 0.25 and 0.55. */
	unexplored?: number;
	explored?: number;
}

const vertexHead = "uniform mat4 warToGame; uniform vec4 warArea; varying vec2 warPlace;\n";
const vertexBody = `
	vec4 warLocal = vec4(transformed, 1.0);
	#ifdef USE_INSTANCING
		warLocal = instanceMatrix * warLocal;
	#endif
	warPlace = ((warToGame * modelMatrix * warLocal).xy - warArea.xy) / warArea.zw;
`;
const fragmentHead = "uniform sampler2D warMap; uniform vec2 warLight; uniform float warShown; varying vec2 warPlace;\n";
const fragmentBody = `
	float warSight = 2.0 * texture2D(warMap, warPlace).r;
	float warBright = warSight < 1.0 ? mix(warLight.x, warLight.y, warSight) : mix(warLight.y, 1.0, warSight - 1.0);
	gl_FragColor.rgb *= mix(1.0, warBright, warShown);
`;

/** Darkens materials by the client's map of the fog. It patches their shaders, so it needs a WebGLRenderer. */
export class FogOfWar {
	/** False shows all in full light, as does a client without a map. */
	visible = true;
	private version = 0;
	private readonly uniforms = {
		warMap: { value: new DataTexture() },
		warArea: { value: new Vector4(0, 0, 1, 1) },
		warToGame: { value: new Matrix4() },
		warLight: { value: new Vector2() },
		warShown: { value: 0 },
	};

	/** The stage, or any other object, is that whose coordinates are the game's. */
	constructor(
		private readonly client: Pick<Client, "fog">,
		private readonly stage: Object3D,
		{ unexplored = 0.25, explored = 0.55 }: FogOfWarOptions = {},
	) {
		this.uniforms.warLight.value.set(unexplored, explored);
	}

	/** Puts one of three's own materials under the fog, before it is first drawn, and returns it. */
	shade<M extends Material>(material: M): M {
		const [own, ownKey] = [material.onBeforeCompile.bind(material), material.customProgramCacheKey()];
		material.customProgramCacheKey = () => `dunlin fog ${ownKey}`;
		material.onBeforeCompile = (shader, renderer) => {
			own(shader, renderer);
			Object.assign(shader.uniforms, this.uniforms);
			shader.vertexShader = vertexHead + shader.vertexShader.replace("#include <project_vertex>", `$&${vertexBody}`);
			shader.fragmentShader = fragmentHead + shader.fragmentShader.replace("#include <fog_fragment>", `${fragmentBody}$&`);
		};
		return material;
	}

	/** Call it in each frame, after the client's update. */
	update(): void {
		const { uniforms } = this;
		const { cells, width, height, left, bottom, cellSize, version } = this.client.fog();
		uniforms.warToGame.value.copy(this.stage.matrixWorld).invert();
		uniforms.warShown.value = this.visible && width > 0 ? 1 : 0;
		if (version === this.version || width === 0) return;
		this.version = version;
		if (uniforms.warMap.value.image.data !== cells) {
			uniforms.warMap.value.dispose();
			uniforms.warMap.value = new DataTexture(cells, width, height, RedFormat);
			uniforms.warMap.value.magFilter = uniforms.warMap.value.minFilter = LinearFilter;
		}
		uniforms.warMap.value.needsUpdate = true;
		uniforms.warArea.value.set(left, bottom, width * cellSize, height * cellSize);
	}

	dispose(): void {
		this.uniforms.warMap.value.dispose();
	}
}
