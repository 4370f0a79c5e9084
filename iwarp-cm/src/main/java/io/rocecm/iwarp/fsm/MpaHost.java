package io.rocecm.iwarp.fsm;

import java.time.Duration;
import java.util.Iterator;

/** One connection's socket and timer, as the state machine sees them. No method may call the state machine back. */
public interface MpaHost {
    /** The answer is {@link MpaStateMachine#tcpConnected} or {@link MpaStateMachine#tcpFailed}. */
    void connect();

    /**
     * Each frame is asked for only when TCP has taken all before it. {@code onWritten} runs once TCP has taken the last,
     * and not at all if it never does.
     */
    void write(Iterator<byte[]> frames, Runnable onWritten);

    /** While it is off, at most the bytes that were already read still arrive. */
    void setReading(boolean on);

    /** Sends FIN behind all that was written. The answer is {@link MpaStateMachine#finSent}. */
    void shutdownOutput();

    /** Nothing more is heard of this socket. */
    void close();

    /** As {@link #close}, with RST. */
    void reset();

    /** Replaces the timer that is running. The answer is {@link MpaStateMachine#timerExpired}. */
    void startTimer(Duration delay);

    void stopTimer();

    void record(MpaStep step);

    /** The last step has led here. */
    void entered(MpaState state);
}
