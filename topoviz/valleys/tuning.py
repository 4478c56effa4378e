"""Every tuned constant of the clustering method, with its meaning and how it was set.

Compiled code takes these as arguments, so an edit here holds at once. After an edit, run
`python -m benchmarks.groups development`. The letter that ends each comment says how the value was set:

N  the loosest value at which generated one-mode tables (the null) still give one group
A  for accuracy on the labelled development tables
S  for agreement between fits to random 90% parts of the analysts' development tables
C  for cost: a larger value takes longer and changes little
J  by judgement, and not searched

Evidence is a log likelihood ratio, and a "cost" is evidence taken off for what searching gains by chance.
"""

from typing import NamedTuple


class Sampling(NamedTuple):
    fewest_rows: int = 6000  # a table up to this size is used whole (C)
    most_rows: int = 10_000  # a larger one gives `rows_a_root` x sqrt(rows), up to this (C)
    rows_a_root: float = 20  # (J)
    most_axes: int = 32  # principal axes kept of a wider table (A)
    rows_an_axis: int = 4  # a short one keeps fewer: turning among so many would cost all the evidence (A)
    fewest_axes: int = 8  # (A)
    neighbours: int = 10  # edges from each row in the graph (A)
    step_levels: int = 3  # a value's rounding step is the median of this many steps on each side (J)
    pile_share: float = 0.5  # a pile is spread as wide as this share of its count reaches beside it (S)
    widest_spread: float = 2.0  # in the column's SDs: no pile or rare flag is spread wider (N)
    finest_in_sds: float = 1 / 3  # a spread under this many SDs ... (N)
    finest_in_radii: float = 0.5  # ... and under this many neighbourhood radii fakes no valley (N)
    on_grid_share: float = 0.6  # of repeated rows must lie a step from others, for rounding to explain it (N)
    block_copies: float = 10  # a row with this many times the median count of copies is a real block (N)
    stray_rank: int = 4  # a row is an outlier if its neighbour of this rank ... (J)
    stray_reach: float = 5  # ... is this many times further than is usual for its neighbours (A)
    few_rows: int = 60  # in a table this small no row is an outlier, and pieces are smallest (J)
    gap_width: float = 2.0  # x the range of its neighbours' values, less the two ends (N, A)
    donor_cells: float = 2e9  # rows x columns x donors compared when filling gaps (C)


class Tails(NamedTuple):
    units: tuple[float, ...] = (4, 2, 1.4, 1, 0.7, 0.5, 0.35)  # of the arcsinh, in the column's SDs (A, N)
    least_gain: float = 3.0  # a column that gains less is left as it is (J)
    largest_pile: float = 0.1  # and so is one with a larger share of the rows at one value (N)
    judged_rows: int = 1500  # (C)


class Straight(NamedTuple):
    ridge: float = 0.02  # of the mean variance; columns / rows is added to it (A)
    far_radii: float = 2.2  # rows beyond this many typical radii pull less on the axis (A)
    reach: float = 4.0  # rows more pooled SDs than this beyond both means aren't counted (J)
    shared_rows: float = 30.0  # each Gaussian's variance is shrunk to the pooled one by this many rows (N)
    least_gain: float = 0.004  # a row: less is too shallow to be a valley, however many rows there are (N)
    turning_cost: float = 1.4  # x (f - 1)(f + offset) / rows, for an axis with f degrees of freedom (N)
    turning_offset: float = 5.0  # (N)
    rounds: int = 12  # of turning the axis by EM (C)
    steps_a_round: int = 2  # of EM between two turns (C)
    last_steps: int = 10  # of EM for the Gaussians that are tested; half as many before the stretch (C)
    bins: int = 96  # of the histogram on which the fits are compared (C)
    shoulders: tuple[float, ...] = (0.03, 0.1, 0.2, 0.3, 0.4, 0.55, 0.7, 0.99)  # of the plateaus, in SDs (N)


class Contact(NamedTuple):
    most_cut: float = 0.1  # with a larger share of the smaller side's edges across, it isn't tried (C)
    depth: float = 0.5  # a boundary chosen for being sparse must be less dense than this x the peaks (N)
    cost: float = 4.5  # (N, A)
    confirming_depth: float = 0.7  # the same, where it only confirms the straight path (A)
    confirming_cost: float = 1.0  # (A)
    narrow_edges: int = 25  # a boundary with fewer may be a chance break in a chain of rows ... (A)
    narrow_cost: float = 3.0  # ... which could have come anywhere along it (A)
    nearest: int = 4  # rows of the other side that set a row's distance from the boundary (A)
    joining_edges: int = 5  # fewer edges across are those of a stray row (A)
    tail: float = 0.1  # the furthest share of each side is left out (J)
    near_bins: int = 14  # windows by the boundary (C)
    far_bins: int = 4  # and beyond the shorter side's reach (C)
    narrowest: float = 0.7  # bin, in row spacings, or a regular grid's layers would be peaks (N)
    fine: float = 0.15  # neighbourhoods under this share of the path can tell a bend from a valley (N)
    middle_share: float = 0.05  # of the rows count as lying in the valley (J)
    sparser: float = 1.2  # rows this much further apart than usual lie in a true valley (N)
    narrow_sparser: float = 1.4  # the same at a narrow boundary (A)


class Saddle(NamedTuple):
    fewest_edges: int = 50  # across the boundary: on a shorter one the densest point is sparse by chance (N)
    fewest_rows: int = 10  # in the smallest ball (J)
    growth: float = 1.5  # in rows, from one ball to the next (C)
    depth: float = 0.7  # the saddle must be less dense than this x each peak (N)
    cost: float = 0.5  # (N)


class Search(NamedTuple):
    smallest_group: int = 5  # rows (N)
    smallest_replicates: int = 3  # the same, in a table too small for ten such groups (N)
    most_pieces: int = 60  # to start from, unless a large table has many compact groups (C)
    most_linked_rows: int = 700  # beyond this, each row is first joined to its nearest (C)
    most_leaked: float = 0.35  # a set with more of its edges to third sets is joined untested (N)
    minor_contact: float = 0.15  # of each set's strongest: sets that touch less aren't compared (C)
    search_cost: float = 1.0  # x log(how many times the smaller side fits into the sample) (N)
    near_part: float = 2.5  # rows tried again in all, for each of the smaller set's (A)
    retry_cost: float = 1.0  # (N)
    enough: float = 3.0  # with this much evidence, no other path is tried (C)
    least_total: float = 1.0  # evidence of all the valleys that span the groups (N)
    recut_growth: float = 2.0  # a straight cut through this many times more edges isn't taken (A)
    slight_share: float = 0.1  # a set that changes by less isn't tested again (C)
    retests: float = 0.5  # a piece: two sets could otherwise trade rows for ever (C)


class Resampling(NamedTuple):
    first_resamples: int = 8  # if these all find the same groups, no more are run (C)
    same: float = 0.9  # the Jaccard index at which two groups are the same for that (J)
    batch: int = 24  # otherwise the vote is looked at after every so many (S, C)
    settled: float = 0.9  # it ends once two halves agree at this adjusted Rand index (S, C) ...
    undecided: tuple[float, float] = (0.2, 0.65)  # ... unless such a share finds any split at all (S)
    most_resamples: int = 144  # (S, C)
    most_work: int = 6_000_000  # resamples x rows x pieces (C)
    survey_pieces: int = 180  # to start the first search of a large table from (C)
    pieces_a_group: int = 3  # to start later ones from, for each group found so far (C)
    fewest_pieces: int = 20  # (C)
    share: float = 0.8  # of the rows in each (S)
    gentle_below: int = 100  # rows: of fewer, a smaller share is left out, in proportion (A)
    fewest_rows: int = 1200  # of a large table in each. More would show slight valleys that come and go (S)
    most_rows: int = 4000  # (C)
    rows_a_group: int = 300  # for each compact group that a first search finds (A)
    compact: float = 3.0  # squared distance between means, in mean squared radii, to every other group (A)
    isolated: float = 0.02  # a group with a smaller share of its edges leaving it ... (J)
    rare_rows: int = 15  # ... has this many rows in every resample, or `share` of its own (J)
    together: float = 0.6  # rows in one group in this share of resamples stay together (S)
    linked_rows: int = 500  # random rows on which that is found, and ... (C)
    linked_patterns: int = 150  # ... one for each of the commonest patterns of labels (C)
    overlap: float = 0.75  # the Jaccard index at which a group has come back; after Hennig (J)
    dissolved: float = 0.4  # below this mean index a group is given up, and its rows are shared out (S)
    last_votes: int = 2  # then each row goes again to the group with whose rows it is most often found (S)
    clear: float = 0.85  # the share of resamples in which a clear group comes back (S); strong is all


class Levels(NamedTuple):
    cut_floor: float = 0.005  # added to the share of edges across, which is often 0 (A)
    nearest_rows: int = 3  # whose mean distance to the other set is the clearance between two (J)
    overlapping: float = 3.2  # parts under this squared distance, in mean squared radii, ... (A)
    minor_cut: float = 5.0  # ... with this many times the median merge's edges across, are minor (A, S)
    touching: float = 2.5  # parts with a clearance under this many row spacings touch (S)
    island: float = 1.6  # islands lie this many times further apart than any parts within them (A)
    ragged: float = 0.6  # the islands' parts are ragged if all come back in less than this share (A)
    fewest_rows_to_tell: int = 30  # with fewer, one group may only mean too few rows (J)


class Anchors(NamedTuple):
    most: int = 192  # anchors, but at least `each` a group (C)
    each: int = 4  # (J)
    spare_leaves: int = 12  # finer cuts on offer beyond the real parts (J)
    fewest_leaves: int = 20  # (J)
    least_evidence: float = 0.0  # with more, a finer cut follows the straight path, not 2-means (A)
    rows_an_axis: int = 15  # for each principal axis among which the flattest is sought (J)
    power_steps: int = 6  # towards the principal axis along which a cell is first halved (C)
    halving_steps: int = 12  # of 2-means (C)
    typical_confidence: float = 0.98  # of a row with its group's typical lead over other groups (J)


class Smoothing(NamedTuple):
    shift_width: float = 6.0  # of the kernel by which anchors are averaged, in `unit`s (S)
    pull_width: float = 1.5  # of that by which rows pull on them (S)
    steps: int = 2  # of pulling (C)
    most_cells: int = 600_000  # a sample with more keeps the plain means (C)


SAMPLING = Sampling()
TAILS = Tails()
STRAIGHT = Straight()
CONTACT = Contact()
SADDLE = Saddle()
SEARCH = Search()
RESAMPLING = Resampling()
LEVELS = Levels()
ANCHORS = Anchors()
SMOOTHING = Smoothing()
