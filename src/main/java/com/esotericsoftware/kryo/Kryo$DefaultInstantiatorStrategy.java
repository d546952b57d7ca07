package com.esotericsoftware.kryo;

import com.esotericsoftware.kryo.util.DefaultInstantiatorStrategy;
import org.objenesis.strategy.InstantiatorStrategy;

/**
 * Hudi is built against Kryo 4, where this class is nested in Kryo. Flink brings Kryo 5, which moved it. Hudi needs it
 * only when a merge spills to disk.
 */
public final class Kryo$DefaultInstantiatorStrategy extends DefaultInstantiatorStrategy {
    public Kryo$DefaultInstantiatorStrategy(InstantiatorStrategy fallback) {
        super(fallback);
    }
}
