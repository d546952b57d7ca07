package dev.tailrace.connector.operator;

import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import dev.tailrace.connector.store.Store;
import java.math.BigInteger;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * SUM or AVG of a FLOAT or DOUBLE column whose rows can be taken back. Floating point does not subtract what it has added, so
 * the sum is kept exactly, and rounded once for the result.
 */
public record FloatingSum(int column, boolean singlePrecision, Result result, int place) implements Aggregator {
    public enum Result {
        SUM,
        SUM_OR_ZERO,
        AVERAGE
    }

    private static final int FRACTION_BITS = 52;

    @Override
    public Accumulators open(Operation.Context context, Store store) {
        return (key, saved) -> new Sum(this, saved);
    }

    private static final class Sum implements Accumulator {
        private final FloatingSum call;

        /** The sum of the finite values is this, times two to the power of the exponent. */
        private BigInteger digits = BigInteger.ZERO;

        private int exponent;
        private long count;

        /** A NaN counts as one of each, which add up to it. */
        private long positiveInfinities;

        private long negativeInfinities;

        Sum(FloatingSum call, @Nullable Input saved) {
            this.call = call;
            if (saved != null) {
                digits = new BigInteger(RowCodec.readSized(saved));
                exponent = saved.readVarInt(false);
                count = saved.readVarLong(false);
                positiveInfinities = saved.readVarLong(false);
                negativeInfinities = saved.readVarLong(false);
            }
        }

        @Override
        public int apply(RowData row, boolean adds) {
            if (row.isNullAt(call.column())) {
                return 0;
            }
            double value = call.singlePrecision() ? row.getFloat(call.column()) : row.getDouble(call.column());
            int sign = adds ? 1 : -1;
            count += sign;
            if (!Double.isFinite(value)) {
                positiveInfinities += value < 0 ? 0 : sign;
                negativeInfinities += value > 0 ? 0 : sign;
            } else if (value != 0) {
                int own = Math.max(Math.getExponent(value), Double.MIN_EXPONENT) - FRACTION_BITS;
                BigInteger term = BigInteger.valueOf(sign * (long) Math.scalb(value, -own));
                int common = digits.signum() == 0 ? own : Math.min(own, exponent);
                digits = digits.shiftLeft(exponent - common).add(term.shiftLeft(own - common));
                exponent = common;
            }
            return 0;
        }

        @Override
        public void fill(GenericRowData values) {
            if (count > 0 || call.result() == Result.SUM_OR_ZERO) {
                double value = call.result() == Result.AVERAGE ? rounded() / (double) count : rounded();
                values.setField(call.place(), call.singlePrecision() ? (Object) (float) value : (Object) value);
            }
        }

        @Override
        public void save(Output out) {
            RowCodec.writeSized(out, digits.toByteArray());
            out.writeVarInt(exponent, false);
            out.writeVarLong(count, false);
            out.writeVarLong(positiveInfinities, false);
            out.writeVarLong(negativeInfinities, false);
        }

        private double rounded() {
            // The last bit that is kept stands for all that are cut, so that cutting does not change the rounding.
            int cut = Math.max(0, digits.bitLength() - 2 * FRACTION_BITS);
            BigInteger kept = digits.getLowestSetBit() < cut && cut > 0
                    ? digits.shiftRight(cut).setBit(0)
                    : digits.shiftRight(cut);
            return Math.scalb(kept.doubleValue(), exponent + cut)
                    + (positiveInfinities > 0 ? Double.POSITIVE_INFINITY : 0)
                    + (negativeInfinities > 0 ? Double.NEGATIVE_INFINITY : 0);
        }
    }
}
