package io.rocecm.ernic.dump;

import io.rocecm.ernic.DmaMemory;
import io.rocecm.ernic.map.FatalQueue;
import io.rocecm.ernic.map.Field;
import io.rocecm.ernic.map.Register;
import io.rocecm.ernic.map.Registers;
import io.rocecm.ernic.map.Syndrome;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The two rings in DMA memory in which the device says what went wrong. */
final class ErrorQueues {
    private static final int MOST_KINDS = 8;

    private ErrorQueues() {}

    /** The latest entry of the fatal-error queue for this queue pair, if the memory holds it. */
    static Optional<Integer> fatalEntry(Registers queuePair, @Nullable DmaMemory memory) {
        int all = queuePair.isSet(Field.FATAL_QUEUE_INDEX) ? queuePair.get(Field.FATAL_QUEUE_ENTRIES) : 0;
        return fatalEntries(queuePair, memory, all).stream()
                .filter(entry -> FatalQueue.qpn(entry) == queuePair.index())
                .findFirst();
    }

    private static List<Integer> fatalEntries(Registers device, @Nullable DmaMemory memory, int most) {
        return new Ring(
                        device.readAddress(Register.IPKTERRQBA),
                        device.get(Field.FATAL_QUEUE_ENTRIES),
                        FatalQueue.ENTRY_BYTES)
                .latest(memory, device.get(Field.FATAL_QUEUE_INDEX), most);
    }

    static String describeFatal(Registers device, @Nullable DmaMemory memory) {
        return tally(
                fatalEntries(device, memory, device.get(Field.FATAL_QUEUE_INDEX)),
                entry -> "queue pair " + FatalQueue.qpn(entry) + ", " + FatalQueue.describe(entry));
    }

    static String describeBadPackets(Registers device, @Nullable DmaMemory memory) {
        int index = device.get(Field.ERROR_BUFFER_INDEX);
        Ring ring = new Ring(
                device.readAddress(Register.ERRBUFBA),
                device.get(Field.ERROR_BUFFER_COUNT),
                device.get(Field.ERROR_BUFFER_BYTES));
        return tally(ring.latest(memory, index, index), Syndrome::describe);
    }

    /** Nothing tells whether one has wrapped, and nobody clears it, so only the entries up to its index are certain. */
    private record Ring(long base, int entries, int bytesEach) {
        /** The entries' first words, the latest first. */
        List<Integer> latest(@Nullable DmaMemory memory, int index, int most) {
            boolean aligned = bytesEach > 0 && (base | bytesEach) % Integer.BYTES == 0;
            if (memory == null || !aligned || !memory.contains(base, (long) entries * bytesEach)) {
                return List.of();
            }
            return IntStream.rangeClosed(1, Math.min(most, entries))
                    .mapToObj(back -> memory.readWord(base + (long) Math.floorMod(index - back, entries) * bytesEach))
                    .toList();
        }
    }

    private static String tally(List<Integer> words, IntFunction<String> meaning) {
        if (words.isEmpty()) {
            return "; the causes are in the device's DMA memory";
        }
        Map<Integer, Integer> counts = new LinkedHashMap<>();
        words.forEach(word -> counts.merge(word, 1, Integer::sum));
        return counts.entrySet().stream()
                .limit(MOST_KINDS)
                .map(kind -> kind.getValue() + " with " + meaning.apply(kind.getKey()))
                .collect(Collectors.joining(
                        "; ", "; the latest first: ", counts.size() > MOST_KINDS ? "; and other kinds" : ""));
    }
}
