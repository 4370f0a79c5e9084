package io.rocecm.ernic.map;

import io.rocecm.api.internal.Checks;
import io.rocecm.ernic.Generation;
import io.rocecm.ernic.map.Register.Block;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Where each register of one generation lies in the window. Immutable. */
public final class RegisterMap {
    /** The distance between two queue pairs' blocks, and between two memory regions'. */
    public static final int STRIDE = 0x100;

    /** One register, with the index that its block counts. */
    public record Location(Register register, int index) {
        @Override
        public String toString() {
            return switch (register.block()) {
                case GLOBAL -> register.name();
                case BITMAP -> register + "[" + index + "]";
                case QUEUE_PAIR -> register + " of QP " + index;
                case REGION -> register + " of region " + index;
            };
        }
    }

    private final Generation generation;
    private final int globalBase;
    private final int queuePairBase;
    private final int regions;
    private final Map<Integer, Location> globals = new HashMap<>();
    private final Map<Integer, Register> queuePair = new HashMap<>();
    private final Map<Integer, Register> region = new HashMap<>();

    public RegisterMap(Generation generation) {
        this(generation, generation == Generation.V4 ? 0x10_0000 : 0x2_0000);
    }

    public RegisterMap(Generation generation, int globalBase) {
        this(generation, globalBase, generation.maxQpn() + 1);
    }

    private RegisterMap(Generation generation, int globalBase, int mostRegions) {
        if (globalBase < 0 || globalBase > 1 << 30 || globalBase % STRIDE != 0) {
            throw new IllegalArgumentException(
                    "the global base is 0x%x, but must be a multiple of 0x100 up to 0x40000000".formatted(globalBase));
        }
        this.generation = generation;
        this.globalBase = globalBase;
        regions = Math.min(mostRegions, globalBase / STRIDE);
        queuePairBase = globalBase + (generation == Generation.V4 ? 0x8_0000 : 0x200);
        for (Register register : Register.values()) {
            if (register.existsIn(generation)) {
                add(register);
            }
        }
    }

    private void add(Register register) {
        switch (register.block()) {
            case QUEUE_PAIR -> queuePair.put(register.offset(generation), register);
            case REGION -> region.put(register.offset(generation), register);
            case GLOBAL -> globals.put(offset(register, 0), new Location(register, 0));
            case BITMAP -> {
                for (int word = 0; word <= generation.maxQpn() / Integer.SIZE; word++) {
                    globals.put(offset(register, word), new Location(register, word));
                }
            }
        }
    }

    public Generation generation() {
        return generation;
    }

    public int globalBase() {
        return globalBase;
    }

    /** The entries of the memory-region table, which lies below the global registers. */
    public int regions() {
        return regions;
    }

    /** The map of a build whose memory-region table has only so many entries. */
    public RegisterMap withRegions(int entries) {
        Checks.inRange("the number of regions of a " + generation, entries, 1, generation.maxQpn() + 1);
        return new RegisterMap(generation, globalBase, entries);
    }

    /** The bytes of window that reach this queue pair and all before it. */
    public int sizeFor(int lastQpn) {
        return queuePairBase + lastQpn * STRIDE;
    }

    public int offset(Register register, int index) {
        if (!register.existsIn(generation)) {
            throw new IllegalArgumentException(generation + " has no register " + register);
        }
        return register.offset(generation) + start(register.block(), index);
    }

    private int start(Block block, int index) {
        return switch (block) {
            case GLOBAL, BITMAP -> globalBase + index * Integer.BYTES;
            case QUEUE_PAIR -> queuePairBase + (index - 1) * STRIDE;
            case REGION -> index * STRIDE;
        };
    }

    /** Returns null where no register is known. */
    public @Nullable Location locate(int offset) {
        if (offset >= queuePairBase) {
            int qpn = (offset - queuePairBase) / STRIDE + 1;
            return qpn > generation.maxQpn() ? null : at(queuePair.get(offset % STRIDE), qpn);
        }
        if (offset >= globalBase) {
            return globals.get(offset);
        }
        return offset / STRIDE < regions() ? at(region.get(offset % STRIDE), offset / STRIDE) : null;
    }

    private static @Nullable Location at(@Nullable Register register, int index) {
        return register == null ? null : new Location(register, index);
    }
}
