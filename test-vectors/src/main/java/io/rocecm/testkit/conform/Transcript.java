package io.rocecm.testkit.conform;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The packets of one run through a scenario, in both directions. */
final class Transcript {
    /** Stands for the connection of a packet that has none. */
    static final String STRAY = "?";

    private static final int MAX_ENTRIES = 200;
    /** So that an application's data cannot crowd out the CM's messages. */
    private static final int MAX_UNASKED = 16;

    /** Whose packet it is, and why it was sent. */
    enum Role {
        SENT("->", ""),
        SENT_AGAIN("->", " (again)"),
        SENT_CLOSING("->", " (closing)"),
        HEARD("<-", ""),
        HEARD_AGAIN("<-", " (again)"),
        HEARD_CLOSING("<-", " (closing)");

        final String arrow;
        final String remark;

        Role(String arrow, String remark) {
            this.arrow = arrow;
            this.remark = remark;
        }
    }

    /** One packet. */
    record Entry(long time, String connection, Role role, Packet packet) {}

    private final List<Entry> entries = new ArrayList<>();
    private final long start;
    private int unasked;

    Transcript(long start) {
        this.start = start;
    }

    /** A connection without a name is none of the scenario's. */
    void add(long time, String connection, Role role, Packet packet) {
        add(time, connection, role, packet, packet instanceof CmPacket && !connection.equals(STRAY));
    }

    /** Only a few packets are kept that the scenario is not about. */
    void add(long time, String connection, Role role, Packet packet, boolean asked) {
        if (!connection.isEmpty() && entries.size() < MAX_ENTRIES && (asked || unasked++ < MAX_UNASKED)) {
            entries.add(new Entry(time, connection, role, packet));
        }
    }

    List<Entry> heardSince(long time) {
        return entries.stream()
                .filter(entry -> entry.role == Role.HEARD || entry.role == Role.HEARD_AGAIN)
                .filter(entry -> entry.time - time >= 0)
                .toList();
    }

    List<String> lines(Pace.Clock clock) {
        String format = (clock == Pace.Clock.REAL ? "%7.3f" : "%10.6f") + " %s %s %s%s";
        return entries.stream()
                .map(entry -> String.format(
                        Locale.ROOT,
                        format,
                        (entry.time - start) / 1e9,
                        entry.connection,
                        entry.role.arrow,
                        entry.packet,
                        entry.role.remark))
                .toList();
    }
}
