// The answers of viewer.h. Times are nanoseconds since the trace began. Nothing here is run.

/**
 * @typedef {object} Thread
 * @property {number} number
 * @property {string} name
 * @property {number} events
 * @property {number} depth
 * @property {number} hasMarks
 * @property {number} hasSpans
 * @property {number[]} [lastStack] pairs of a function and its repeats, innermost first
 * @property {number} [lastDepth]
 *
 * @typedef {object} TraceNode
 * @property {number} number
 * @property {number} isRank
 * @property {number} isProfile
 * @property {string} host
 * @property {string} program
 * @property {string} command
 * @property {number} end
 * @property {string} fate
 * @property {number} isRunning
 * @property {string} [crash]
 * @property {number} [crashThread]
 * @property {number} [pausedSince]
 * @property {Thread[]} threads
 * @property {number} hasLanes
 * @property {{lane: number, name: string}[]} counters
 *
 * @typedef {object} About
 * @property {string} path
 * @property {number} since
 * @property {number} until
 * @property {number} events
 * @property {number} hasMessages
 * @property {number} mostRows
 * @property {TraceNode[]} nodes
 * @property {[name: string, file: string, line: number][]} functions
 * @property {string[]} remarks
 * @property {string[]} problems
 *
 * @typedef {[start: number, end: number, count: number, word: string, name: string,
 *   total: number]} Blip
 * @typedef {[start: number, end: number, count: number, lane: number, least: number, most: number,
 *   last: number]} Reading
 * @typedef {{marks: Blip[], spans: Blip[], counters: Reading[]}} Blips
 *
 * A row has four numbers for each run: the columns since the last, its columns, its function, and
 * 0 for one call or from 1 to 8 for how densely short calls fill it.
 * @typedef {Blips & {track: number, firstRow: number, rows: number[][], strip: number[]}} SentTrack
 *
 * @typedef {object} SentPicture
 * @property {number} since
 * @property {number} until
 * @property {number} step the time of a column
 * @property {number} isRough
 * @property {SentTrack[]} tracks
 * @property {(Blips & {node: number})[]} nodes
 *
 * @typedef {object} Fact
 * @property {number} time
 * @property {string} word
 * @property {string} name
 * @property {string} value
 * @property {number} [duration] of a span, which ends at its time
 * @property {number} [row] of the call that an argument belongs to
 *
 * @typedef {object} Call
 * @property {number} track
 * @property {number} row
 * @property {number} function
 * @property {number} start
 * @property {number} end
 * @property {number} work the tracer's
 * @property {string} opening empty if it was simply called
 * @property {string} closing empty if it simply returned
 * @property {number[]} callers
 * @property {Fact[]} arguments
 *
 * @typedef {[fn: number, calls: number, total: number, self: number, unfinished: number,
 *   isEstimate: number, isMostlyOverhead: number]} Cost
 * @typedef {{work: number, rows: Cost[], isFromPicture?: boolean}} Table
 * @typedef {[parent: number, fn: number, calls: number, total: number, self: number]} Path
 *
 * @typedef {{track: number, row: number, function: number, start: number, duration: number,
 *   isCut?: number}} Timed
 * @typedef {{from: number, to: number, count: number, longest: Timed}} Bucket
 * @typedef {{buckets: Bucket[], slowest: Timed[], isFromPicture?: boolean}} Durations
 *
 * @typedef {[fromTrack: number, sent: number, toTrack: number, received: number, bytes: number,
 *   tag: number, fromRow: number, toRow: number]} Arrow
 * @typedef {{stride: number, arrows: Arrow[]}} Arrows one of every `stride` messages
 * @typedef {[fromNode: number, toNode: number, messages: number, bytes: number]} Flow
 * @typedef {{flows: Flow[], isEstimate?: boolean}} Matrix
 *
 * @typedef {{since: number, until: number}} Range
 * @typedef {{track: number, firstRow: number, rows: number}} WantedRows no rows means the strip
 * @typedef {Range & {step: number, tracks: WantedRows[], nodes: number[], exact?: number}} Wanted
 * @typedef {Range & {track: number, row?: number, function?: number}} Spot
 * @typedef {{since: number, track?: number, row?: number, backwards: number, text?: string,
 *   function?: number}} Search
 *
 * Either the server or the page's own data. A range that is null is the whole run.
 * @typedef {object} Source
 * @property {About} about
 * @property {string[]} dropped
 * @property {(wanted: Wanted) => Promise<import('./picture.js').Picture>} picture
 * @property {(spot: Spot) => Promise<Call | null>} call
 * @property {(search: Search) => Promise<Call | null>} find
 * @property {(spot: Spot) => Promise<Fact[]>} facts
 * @property {(range: Range | null) => Promise<Table>} table
 * @property {(range: Range | null) => Promise<Path[]>} flame
 * @property {(range: Range | null, fn: number | undefined) => Promise<Durations>} durations
 * @property {() => Promise<number>} traffic how many messages there are; it comes before `arrows`
 * @property {(range: Range, nodes: number[]) => Promise<Arrows>} arrows
 * @property {(range: Range | null) => Promise<Matrix>} matrix
 */
export {};
