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
import java.util.function.IntSupplier;

/** A datagram socket that never blocks, for the families and options that Java lacks. */
@SuppressWarnings("ByteBufferBackingArray") // The buffers are allocated by struct.
final class NativeSocket implements AutoCloseable {
    static final int AF_INET = 2;
    static final int AF_INET6 = 10;
    static final int AF_NETLINK = 16;

    private static final int SOCK_DGRAM = 2;
    private static final int SOCK_NONBLOCK = 0x800;
    private static final int SOCK_CLOEXEC = 0x80000;
    private static final int SOCKADDR_IN6_SIZE = 28;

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

        static native int close(int socket);
    }
}
