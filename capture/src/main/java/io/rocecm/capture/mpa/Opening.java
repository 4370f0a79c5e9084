package io.rocecm.capture.mpa;

import io.rocecm.capture.packet.Host;
import java.util.ArrayList;
import java.util.List;

/** Who opened a TCP connection to whom, and the segments that did so as far as the capture shows them. */
public final class Opening {
    private static final int MAX_STEPS = 16;

    /** The segments of TCP's own handshake. */
    public enum Kind {
        SYN,
        SYN_ACK,
        RST
    }

    /** One of them. */
    public record Step(Kind kind, Moment at, boolean repeat) {}

    public final Host client;
    public final Host server;
    public final int port;
    public final Moment start;

    private final List<Step> steps = new ArrayList<>(2);

    Opening(Host client, Host server, int port, Moment start) {
        this.client = client;
        this.server = server;
        this.port = port;
        this.start = start;
    }

    void add(Kind kind, Moment at) {
        boolean repeat = count(kind) > 0;
        if (!repeat || steps.size() < MAX_STEPS) {
            steps.add(new Step(kind, at, repeat));
        }
    }

    public List<Step> steps() {
        return List.copyOf(steps);
    }

    public int count(Kind kind) {
        int count = 0;
        for (Step step : steps) {
            count += step.kind() == kind ? 1 : 0;
        }
        return count;
    }
}
