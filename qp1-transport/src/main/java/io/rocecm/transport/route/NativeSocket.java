package io.rocecm.transport.route;

import com.sun.jna.LastErrorException;
import com.sun.jna.Native;
import com.sun.jna.NativeLong;
import com.sun.jna.Platform;
import io.rocecm.api.internal.Stages;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Set;
import java.util.function.IntSupplier;

/** A datagram socket that blocks only in {@link #skipNext}, for the families and options that Java lacks. */
@SuppressWarnings("ByteBufferBackingArray") // The buffers are allocated by struct.
final class NativeSocket implements AutoCloseable {
    static final int AF_INET = 2;
    static final int AF_INET6 = 10;
    static final int AF_NETLINK = 16;

    private static final int SOCK_DGRAM = 2;
    private static final int SOCK_NONBLOCK = 0x800;
    private static final int SOCK_CLOEXEC = 0x80000;
    private static final int SOCKADDR_IN6_SIZE = 28;

    private static final int SOCKADDR_NL_SIZE = 12;
    private static final int POLLFD_SIZE = 8;
    private static final short POLLIN = 1;
    private static final Set<Integer> EINTR_EAGAIN_ENOBUFS = Set.of(4, 11, 105);

    /** Ends a wait from another thread, which closing a netlink socket does not. */
    static final class Bell implements AutoCloseable {
        private final int descriptor;

        Bell() throws IOException {
            descriptor = call(() -> Libc.eventfd(0, SOCK_CLOEXEC));
        }

        void ring() {
            Libc.write(descriptor, struct(Long.BYTES).putLong(1).array(), new NativeLong(Long.BYTES));
        }

        @Override
        public void close() {
            Libc.close(descriptor);
        }
    }

    private final int descriptor;

    NativeSocket(int family) throws IOException {
        descriptor = call(() -> Libc.socket(family, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    }

    static int family(InetAddress address) {
        return address instanceof Inet4Address ? AF_INET : AF_INET6;
    }

    static ByteBuffer struct(int size) {
        return ByteBuffer.allocate(size).order(ByteOrder.nativeOrder());
    }

    void setOption(int level, int option, byte[] value) throws IOException {
        call(() -> Libc.setsockopt(descriptor, level, option, value, value.length));
    }

    void connect(InetAddress address, int port, int scope) throws IOException {
        ByteBuffer name = struct(SOCKADDR_IN6_SIZE).putShort((short) family(address));
        name.put((byte) (port >> 8)).put((byte) port);
        if (address instanceof Inet4Address) {
            name.put(address.getAddress());
        } else {
            name.putInt(0).put(address.getAddress()).putInt(scope);
        }
        call(() -> Libc.connect(descriptor, name.array(), name.capacity()));
    }

    void send(ByteBuffer message) throws IOException {
        byte[] bytes = new byte[message.remaining()];
        message.get(bytes);
        call(() -> Libc.send(descriptor, bytes, new NativeLong(bytes.length), 0).intValue());
    }

    /** The next datagram, which must be there already. */
    ByteBuffer receive(int largest) throws IOException {
        ByteBuffer message = struct(largest);
        return message.limit(call(() -> Libc.recv(descriptor, message.array(), new NativeLong(largest), 0)
                .intValue()));
    }

    /** Has the kernel send the notices of these netlink groups. */
    void join(int groups) throws IOException {
        ByteBuffer name = struct(SOCKADDR_NL_SIZE).putShort((short) AF_NETLINK).putInt(8, groups);
        call(() -> Libc.bind(descriptor, name.array(), name.capacity()));
    }

    /** Waits for a datagram and drops it. Also returns when the bell has rung, datagrams were lost, or a signal came. */
    void skipNext(Bell bell) throws IOException {
        ByteBuffer both = struct(2 * POLLFD_SIZE)
                .putInt(descriptor)
                .putShort(POLLIN)
                .position(POLLFD_SIZE)
                .putInt(bell.descriptor)
                .putShort(POLLIN);
        try {
            Libc.poll(both.array(), new NativeLong(2), -1);
            Libc.recv(descriptor, new byte[1], new NativeLong(1), 0);
        } catch (LastErrorException e) {
            if (!EINTR_EAGAIN_ENOBUFS.contains(e.getErrorCode())) {
                throw new IOException(Stages.describe(e), e);
            }
        }
    }

    @Override
    public void close() {
        Libc.close(descriptor);
    }

    private static int call(IntSupplier function) throws IOException {
        try {
            return function.getAsInt();
        } catch (LastErrorException e) {
            throw new IOException(Stages.describe(e), e);
        } catch (LinkageError e) {
            throw new IOException("JNA cannot call the C library: " + Stages.describe(e), e);
        }
    }

    private static final class Libc {
        static {
            Native.register(Libc.class, Platform.C_LIBRARY_NAME);
        }

        static native int socket(int family, int type, int protocol) throws LastErrorException;

        static native int setsockopt(int socket, int level, int option, byte[] value, int length)
                throws LastErrorException;

        static native int connect(int socket, byte[] name, int length) throws LastErrorException;

        static native NativeLong send(int socket, byte[] bytes, NativeLong length, int flags) throws LastErrorException;

        static native NativeLong recv(int socket, byte[] bytes, NativeLong length, int flags) throws LastErrorException;

        static native int bind(int socket, byte[] name, int length) throws LastErrorException;

        static native int poll(byte[] descriptors, NativeLong count, int millis) throws LastErrorException;

        static native int eventfd(int start, int flags) throws LastErrorException;

        static native NativeLong write(int descriptor, byte[] bytes, NativeLong length);

        static native int close(int socket);
    }
}
