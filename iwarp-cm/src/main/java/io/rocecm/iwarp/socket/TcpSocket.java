package io.rocecm.iwarp.socket;

import io.rocecm.api.Ending;
import io.rocecm.api.ServiceAddress;
import java.nio.ByteBuffer;

/** One end of a TCP connection that is up. It queues nothing beyond TCP's own buffers. */
public interface TcpSocket {
    /** None comes after {@link #close} or {@link #reset}. */
    interface Events {
        /** The buffer is only lent. */
        void received(ByteBuffer bytes);

        /** The answer to {@link #awaitWritable}. */
        void writable();

        void finReceived();

        void resetReceived();

        /** TCP has given up on the peer. */
        void failed(Ending why);
    }

    ServiceAddress local();

    ServiceAddress peer();

    /** Begins to read. */
    void start(Events events);

    void setReading(boolean on);

    void setTrafficClass(int trafficClass);

    /** Takes as many of the bytes as TCP has room for. */
    void write(ByteBuffer bytes);

    void awaitWritable();

    /** Sends FIN behind the bytes that were taken. */
    void shutdownOutput();

    void close();

    /** As {@link #close}, with RST. */
    void reset();
}
