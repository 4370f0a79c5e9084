package io.rocecm.transport.route;

import java.util.Arrays;
import java.util.Map;

/** The VLAN priority that Linux gives to each traffic class on one interface. */
final class Priorities {
    static final Priorities NONE = new Priorities(Map.of());

    private final int[] byClass;

    /** @param egressMap from Linux's packet priority to the priority in the tag */
    Priorities(Map<Integer, Integer> egressMap) {
        // Linux's packet priority, by bits 4 and 3 of the traffic class.
        byClass = Arrays.stream(new int[] {0, 2, 6, 4})
                .map(packetPriority -> egressMap.getOrDefault(packetPriority, 0) & 7)
                .toArray();
    }

    int of(int trafficClass) {
        return byClass[trafficClass >> 3 & 3];
    }
}
