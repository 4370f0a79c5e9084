package io.rocecm.ernic.dump;

import io.rocecm.ernic.map.RegisterMap;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Puts a text's words into a snapshot, and keeps count of the lines that had none. */
final class TextDump implements DumpText.Sink {
    private static final long MOST_WORDS = 1 << 24;
    private static final int MOST_UNREADABLE = 20;

    private final RegisterMap map;
    private final Snapshot snapshot;
    private final long start;
    private final boolean refusesOutliers;
    private long budget = MOST_WORDS;
    private int unreadable;
    private boolean anyRun;
    private String whyNothing = "";

    private TextDump(RegisterMap map, long start, boolean refusesOutliers) {
        this.map = map;
        this.start = start;
        this.refusesOutliers = refusesOutliers;
        snapshot = new Snapshot(map);
    }

    /** Without an {@code origin} the text is read twice, which takes no memory, unlike keeping its lines. */
    static Snapshot read(byte[] text, RegisterMap map, @Nullable Long origin) throws IOException {
        WindowSearch search = new WindowSearch(map);
        if (origin == null) {
            DumpText.parse(text, search);
        }
        TextDump dump =
                new TextDump(map, origin == null ? search.start() : origin, origin == null && search.isOfRows());
        DumpText.parse(text, dump);
        return dump.finish();
    }

    @Override
    public void take(DumpText.Run run) throws IOException {
        anyRun = true;
        checkName(run);
        int size = Snapshot.sizeOf(map);
        // Our own output counts from the window already.
        long offset = run.address() - (run.register() == null ? start : 0);
        if (refusesOutliers && run.form() == DumpText.Form.ROW && (offset < 0 || run.bytes() > size - offset)) {
            throw new IOException(
                    "line %s lies outside a %s window at 0x%x: give the generation, or the window's address as FILE@ADDRESS"
                            .formatted(run.line(), map.generation(), start));
        }
        boolean outside = offset >= size || offset + run.bytes() <= 0;
        if (outside || (run.form() == DumpText.Form.PROSE && (offset == 0 || !WindowSearch.isTelling(map, offset)))) {
            passOver();
            return;
        }
        for (long at = Math.max(0, -offset); at < run.bytes() && offset + at < size; at += Integer.BYTES) {
            if (budget-- == 0) {
                throw new IOException("it holds more than " + MOST_WORDS + " words of the window");
            }
            snapshot.put((int) (offset + at), run.words().get((int)
                    (at / Integer.BYTES % run.words().size())));
        }
    }

    @Override
    public void unreadable(int line, long address, String why) {
        if (whyNothing.isEmpty()) {
            whyNothing = "line " + line + " " + why;
        }
        if (address < 0 || !WindowSearch.isTelling(map, address - start)) {
            passOver();
        } else if (++unreadable <= MOST_UNREADABLE) {
            snapshot.unreadable.add("line " + line + " " + why + ", so what it says of "
                    + map.locate((int) (address - start) & -Integer.BYTES) + " is left out");
        }
    }

    @Override
    public void passOver() {
        snapshot.linesPassedOver++;
    }

    private Snapshot finish() throws IOException {
        if (!anyRun) {
            throw new IOException(
                    whyNothing.isEmpty()
                            ? "no line has an address and a value, as '0x20000: 0x8cd1ff21' has"
                            : whyNothing);
        }
        if (!snapshot.hasMoreThanRegions()) {
            throw new IOException("it has no global or queue-pair register of a %s window at 0x%x: give the generation,"
                            .formatted(map.generation(), start)
                    + " the window's address, or a global base of 0 if the offsets count from XRNICCONF");
        }
        if (unreadable > MOST_UNREADABLE) {
            snapshot.unreadable.add((unreadable - MOST_UNREADABLE) + " more lines cannot be read");
        }
        return snapshot;
    }

    private void checkName(DumpText.Run run) throws IOException {
        String name = run.register();
        if (name == null) {
            return;
        }
        RegisterMap.Location location = run.address() < Snapshot.sizeOf(map) ? map.locate((int) run.address()) : null;
        if (location == null || !location.register().name().equalsIgnoreCase(name)) {
            throw new IOException("line %s has %s at 0x%x, but a %s does not: give the generation"
                    .formatted(run.line(), name, run.address(), map.generation()));
        }
    }
}
