import type { Material } from "./material";

export interface Kind {
  name: string;
  /** The least and the most steps. */
  steps: [number, number];
  stepsPerTurn: number;
  /** The chance that the user stays away for 10 to 90 minutes between turns. */
  away: number;
  /** The shares of steps that read a file and that write one. The others build. */
  reads: number;
  writes: number;
  /** The chance that a step needs an earlier result. */
  reuse: number;
}

const usual = { stepsPerTurn: 15, away: 0.15, reads: 0.45, writes: 0.25, reuse: 0.3 };

export const KINDS: Kind[] = [
  { ...usual, name: "short", steps: [5, 25] },
  { ...usual, name: "medium", steps: [25, 100] },
  { ...usual, name: "long", steps: [100, 400] },
  { ...usual, name: "very long", steps: [600, 1000] },
  { ...usual, name: "unattended", steps: [50, 300], stepsPerTurn: 1000 },
  { ...usual, name: "many pauses", steps: [25, 150], stepsPerTurn: 4, away: 0.5 },
  { ...usual, name: "mostly writing", steps: [50, 300], reads: 0.15, writes: 0.6 },
  { ...usual, name: "much reuse", steps: [50, 300], reuse: 0.8 },
];

export interface Step {
  /** Before the step. */
  seconds: number;
  user?: string;
  /** An earlier step, whose result must be in the context. */
  needs?: number;
  reasoning: string;
  remark: string;
  input: string;
  result: string;
}

export function generate(kind: Kind, seed: number, { files, builds }: Material): Step[] {
  let draws = 0;
  const random = () => Bun.hash.xxHash32(`${kind.name} ${seed} ${draws++}`) / 2 ** 32;
  const between = (least: number, most: number) => Math.floor(least + random() * (most - least));
  const pick = (texts: string[]) => texts[between(0, texts.length)]!;
  const prose = (most: number) => "word ".repeat(between(0, most));

  return Array.from({ length: between(...kind.steps) }, (_, at) => {
    const startsTurn = at === 0 || random() < 1 / kind.stepsPerTurn;
    const away = startsTurn && random() < kind.away;
    const action = random();
    const writes = action >= kind.reads && action < kind.reads + kind.writes;
    // Half of the needs are for one of the last ten results, and half for any.
    const reach = random() < 0.5 ? Math.min(at, 10) : at;
    return {
      seconds: away ? between(600, 5400) : startsTurn ? between(20, 240) : between(3, 40),
      user: startsTurn ? `Task: ${prose(120)}` : undefined,
      needs: at > 0 && random() < kind.reuse ? at - 1 - between(0, reach) : undefined,
      reasoning: prose(400),
      remark: random() < 0.5 ? prose(60) : "",
      input: writes ? pick(files).slice(0, between(300, 4000)) : "src/some/file.ts",
      result: writes ? "Edited." : pick(action < kind.reads ? files : builds),
    };
  });
}
