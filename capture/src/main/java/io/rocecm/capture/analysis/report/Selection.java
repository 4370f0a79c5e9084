package io.rocecm.capture.analysis.report;

import io.rocecm.capture.analysis.ConnectionReport;
import io.rocecm.capture.analysis.Finding;
import io.rocecm.capture.analysis.FindingCode;
import io.rocecm.capture.analysis.Outcome;
import io.rocecm.capture.analysis.Severity;
import io.rocecm.capture.packet.Host;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;

/**
 * The connections that a report for people shows. Those with the same hosts, port, outcome and problems form a group, of
 * which the first few are kept and the rest counted. Problems have their own room, so sound connections cannot crowd them
 * out.
 */
final class Selection {
    /** For each severity. Each group's first is kept beyond this. */
    static final int MAX_KEPT = 500;

    static final int MAX_GROUPS = 500;

    /** Connections that are alike. */
    static final class Group {
        final List<ConnectionReport> kept = new ArrayList<>();
        long omitted;

        ConnectionReport first() {
            return kept.get(0);
        }
    }

    private record Likeness(
            Host client,
            Host server,
            OptionalInt port,
            Outcome outcome,
            OptionalInt reason,
            Set<FindingCode> problems) {}

    private static final class Room {
        final Map<Likeness, Group> groups = new HashMap<>();
        int kept;
    }

    private static final Comparator<ConnectionReport> BY_NUMBER = Comparator.comparingLong(ConnectionReport::number);

    private final int perGroup;
    private final Map<Severity, Room> rooms = new EnumMap<>(Severity.class);
    private long ungrouped;

    Selection(int perGroup) {
        this.perGroup = perGroup;
    }

    void add(ConnectionReport connection) {
        Set<FindingCode> problems = EnumSet.noneOf(FindingCode.class);
        for (Finding finding : connection.findings()) {
            if (finding.severity() != Severity.NOTE) {
                problems.add(finding.code());
            }
        }
        Room room = rooms.computeIfAbsent(connection.severity(), unused -> new Room());
        Likeness likeness = new Likeness(
                connection.client().host(),
                connection.server().host(),
                connection.port(),
                connection.outcome(),
                connection.rejectReason(),
                problems);
        Group group = room.groups.size() < MAX_GROUPS
                ? room.groups.computeIfAbsent(likeness, unused -> new Group())
                : room.groups.get(likeness);
        if (group == null) {
            ungrouped++;
        } else if (group.kept.isEmpty() || (group.kept.size() < perGroup && room.kept < MAX_KEPT)) {
            group.kept.add(connection);
            room.kept++;
        } else {
            group.omitted++;
        }
    }

    /** Worst first, and then in the order of the capture. */
    List<Group> groups() {
        List<Group> groups = new ArrayList<>();
        for (Room room : rooms.values()) {
            room.groups.values().forEach(group -> group.kept.sort(BY_NUMBER));
            groups.addAll(room.groups.values().stream()
                    .sorted(Comparator.comparing(Group::first, BY_NUMBER))
                    .toList());
        }
        return groups;
    }

    /** How many connections found no room in any group. */
    long ungrouped() {
        return ungrouped;
    }
}
