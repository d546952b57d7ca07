package dev.tailrace.connector.operator;

import dev.tailrace.connector.operator.JoinInput.Rows;
import dev.tailrace.connector.store.StoreKey;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.util.RowDataUtil;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.table.runtime.generated.JoinCondition;
import org.apache.flink.table.runtime.operators.join.FlinkJoinType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * Joins a batch at a time. Opposite changes cancel first. Then the removals of both sides are applied, and last the additions,
 * in the order of their arrival. So no row is given that is in neither the old result nor the new one.
 *
 * <p>An outer, semi or anti join also shows rows alone, depending on whether they have a partner. That is worked out from the
 * other side's rows and changes, so no count is kept that could go wrong.
 */
final class JoinEvaluator implements Operation.Evaluator {
    private static final int LEFT = 0;
    private static final int RIGHT = 1;
    private static final int BYTES_AROUND_A_CHANGE = 120;
    private static final int BYTES_AROUND_A_KEY = 600;

    private record Group(Rows left, Rows right) {
        Rows on(int side) {
            return side == LEFT ? left : right;
        }
    }

    private static final class Change {
        final int side;
        final byte[] row;
        final boolean adds;

        /** Null if the row can have no partner. */
        final @Nullable Group group;

        /** An earlier change of the same kind to an equal row. */
        @Nullable
        Change twin;

        boolean cancelled;

        Change(int side, byte[] row, boolean adds, @Nullable Group group) {
            this.side = side;
            this.row = row;
            this.adds = adds;
            this.group = group;
        }
    }

    private final Operation.Context context;
    private final JoinInput[] inputs;
    private final boolean[] updating;
    private final boolean[] showsAlone;
    private final boolean showsPairs;

    /** Whether it is the rows with a partner that are shown alone, as in a semi join. */
    private final boolean showsPartnered;

    private final @Nullable JoinCondition condition;
    private final JoinedRowData joined = new JoinedRowData();

    private final List<Change> changes = new ArrayList<>();
    private final List<Map<StoreKey, Change>> changesByRow = List.of(new HashMap<>(), new HashMap<>());
    private final Map<StoreKey, Group> groups = new HashMap<>();
    private long batchBytes;

    JoinEvaluator(Join join, Operation.Context context) throws Exception {
        FlinkJoinType kind = join.kind();
        this.context = context;
        this.inputs = new JoinInput[] {
            new JoinInput(
                    join.left(),
                    join.strictKeys(),
                    context.store("left", join.left().timeToLive())),
            new JoinInput(
                    join.right(),
                    join.strictKeys(),
                    context.store("right", join.right().timeToLive()))
        };
        this.updating = new boolean[] {join.left().updating(), join.right().updating()};
        this.showsPairs = kind != FlinkJoinType.SEMI && kind != FlinkJoinType.ANTI;
        this.showsAlone = new boolean[] {kind.isLeftOuter() || !showsPairs, kind.isRightOuter()};
        this.showsPartnered = kind == FlinkJoinType.SEMI;
        this.condition = join.condition() == null ? null : context.open(join.condition());
    }

    @Override
    public void accept(int side, RowData row) {
        StoreKey key = inputs[side].keyOf(row);
        if (key == null && !showsAlone[side]) {
            return;
        }
        Change change = new Change(
                side,
                inputs[side].codec.encode(row),
                RowDataUtil.isAccumulateMsg(row),
                key == null ? null : groupOf(key));
        if (updating[side] && cancelsAnother(change)) {
            return;
        }
        changes.add(change);
        batchBytes += change.row.length + BYTES_AROUND_A_CHANGE;
        if (batchBytes > inputs[side].store.batchBytes()) {
            flush();
        }
    }

    @Override
    public void flush() {
        changes.removeIf(change -> change.cancelled);
        List<StoreKey> keys = new ArrayList<>(groups.keySet());
        for (JoinInput input : inputs) {
            input.store.prefetch(keys);
        }
        for (int side = LEFT; side <= RIGHT; side++) {
            for (Change change : changes) {
                if (!change.adds && change.side == side) {
                    remove(change);
                }
            }
        }
        for (Change change : changes) {
            if (change.adds && change.group != null && showsAlone[other(change.side)]) {
                change.group.on(change.side).toAdd.add(decode(change));
            }
        }
        for (int side = LEFT; side <= RIGHT; side++) {
            if (showsAlone[side]) {
                for (Group group : groups.values()) {
                    reviewUnchanged(group, side);
                }
            }
        }
        for (Change change : changes) {
            if (change.adds) {
                add(change);
            }
        }
        for (Group group : groups.values()) {
            group.left().save();
            group.right().save();
        }
        changes.clear();
        changesByRow.forEach(Map::clear);
        groups.clear();
        batchBytes = 0;
    }

    @Override
    public void close() throws Exception {
        if (condition != null) {
            condition.close();
        }
    }

    private Group groupOf(StoreKey key) {
        Group group = groups.get(key);
        if (group == null) {
            group = new Group(inputs[LEFT].new Rows(key), inputs[RIGHT].new Rows(key));
            groups.put(key, group);
            batchBytes += BYTES_AROUND_A_KEY;
        }
        return group;
    }

    private boolean cancelsAnother(Change change) {
        changesByRow.get(change.side).compute(StoreKey.of(change.row), (row, earlier) -> {
            if (earlier == null || earlier.adds == change.adds) {
                change.twin = earlier;
                return change;
            }
            earlier.cancelled = true;
            change.cancelled = true;
            return earlier.twin;
        });
        return change.cancelled;
    }

    private void remove(Change change) {
        RowData row = decode(change);
        Group group = change.group;
        if (group == null) {
            showAlone(RowKind.DELETE, change.side, row, false);
        } else if (group.on(change.side).toChange().remove(change.row)) {
            Rows others = group.on(other(change.side));
            meet(RowKind.DELETE, change.side, row, others, others.removed);
            if (showsAlone[other(change.side)]) {
                group.on(change.side).removed.add(row);
            }
        } else {
            context.countExpired();
        }
    }

    private void add(Change change) {
        RowData row = decode(change);
        Group group = change.group;
        if (group == null) {
            showAlone(RowKind.INSERT, change.side, row, false);
        } else {
            group.on(change.side).toChange().add(change.row);
            Rows others = group.on(other(change.side));
            meet(RowKind.INSERT, change.side, row, others, others.toAdd);
        }
    }

    /** Gives or takes back all that a row is part of. The absent rows count as partners, and make their own pairs. */
    private void meet(RowKind kind, int side, RowData row, Rows others, List<RowData> absent) {
        boolean partnered =
                showsPairs ? showPairs(kind, side, row, others) : showsAlone[side] && hasPartner(side, row, others);
        if (showsAlone[side]) {
            showAlone(kind, side, row, partnered || hasPartner(side, row, absent));
        }
    }

    /** A row that stays may have lost its last partner, or be about to get its first. */
    private void reviewUnchanged(Group group, int side) {
        Rows others = group.on(other(side));
        boolean mayChange = condition == null
                ? others.removed.isEmpty() != others.toAdd.isEmpty()
                        && others.bag().isEmpty()
                : !others.removed.isEmpty() || !others.toAdd.isEmpty();
        if (mayChange) {
            group.on(side).anyMatch(row -> {
                boolean gains = hasPartner(side, row, others.toAdd);
                if (gains != hasPartner(side, row, others.removed) && !hasPartner(side, row, others)) {
                    showAlone(RowKind.DELETE, side, row, !gains);
                    showAlone(RowKind.INSERT, side, row, gains);
                }
                return false;
            });
        }
    }

    private boolean showPairs(RowKind kind, int side, RowData row, Rows others) {
        boolean[] any = {false};
        others.anyMatch(other -> {
            if (matches(side, row, other)) {
                any[0] = true;
                emit(kind, side, row, other);
            }
            return false;
        });
        return any[0];
    }

    private void showAlone(RowKind kind, int side, RowData row, boolean partnered) {
        if (partnered != showsPartnered) {
            return;
        }
        if (showsPairs) {
            emit(kind, side, row, inputs[other(side)].nulls);
        } else {
            context.emit(kind, row);
        }
    }

    private boolean hasPartner(int side, RowData row, Rows others) {
        return condition == null ? !others.bag().isEmpty() : others.anyMatch(other -> matches(side, row, other));
    }

    private boolean hasPartner(int side, RowData row, List<RowData> others) {
        for (RowData other : others) {
            if (matches(side, row, other)) {
                return true;
            }
        }
        return false;
    }

    private boolean matches(int side, RowData row, RowData other) {
        return condition == null || (side == LEFT ? condition.apply(row, other) : condition.apply(other, row));
    }

    private void emit(RowKind kind, int side, RowData row, RowData other) {
        context.emit(kind, side == LEFT ? joined.replace(row, other) : joined.replace(other, row));
    }

    private RowData decode(Change change) {
        return inputs[change.side].codec.decode(change.row);
    }

    private static int other(int side) {
        return RIGHT - side;
    }
}
