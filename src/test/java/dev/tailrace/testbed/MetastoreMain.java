package dev.tailrace.testbed;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.metastore.HiveMetaStore;
import org.apache.hadoop.hive.metastore.RetryingHMSHandler;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.hadoop.hive.metastore.conf.MetastoreConf;
import org.apache.thrift.server.TThreadPoolServer;
import org.apache.thrift.transport.TServerSocket;

/** Hive's own metastore on Derby. Its usual main method listens on every address, so the socket is opened here. */
public final class MetastoreMain {
    private MetastoreMain() {}

    public static void main(String[] arguments) throws Exception {
        Configuration settings = MetastoreConf.newMetastoreConf();
        settings.set("javax.jdo.option.ConnectionURL", "jdbc:derby:memory:metastore;create=true");
        settings.set("datanucleus.schema.autoCreateAll", "true");
        settings.set("metastore.schema.verification", "false");
        settings.set("metastore.warehouse.dir", Path.of("warehouse").toUri().toString());
        settings.set("metastore.expression.proxy", "org.apache.hadoop.hive.metastore.DefaultPartitionExpressionProxy");
        settings.set("metastore.task.threads.always", "org.apache.hadoop.hive.metastore.events.EventCleanerTask");
        ThriftHiveMetastore.Iface handler = RetryingHMSHandler.getProxy(
                settings, new HiveMetaStore.HMSHandler("throwaway", settings, false), false);
        new TThreadPoolServer(new TThreadPoolServer.Args(new TServerSocket(new InetSocketAddress(
                                InetAddress.getLoopbackAddress(), Integer.parseInt(arguments[0]))))
                        .processor(new ThriftHiveMetastore.Processor<>(handler)))
                .serve();
    }
}
