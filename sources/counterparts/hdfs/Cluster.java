import java.io.File;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.MiniDFSCluster;

/** Runs Hadoop's mini cluster on loopback, given a folder and a port, and then writes the file "ready" there. */
class Cluster {
  public static void main(String[] args) throws Exception {
    Configuration configuration = new Configuration();
    configuration.set("dfs.blocksize", "1m");
    new MiniDFSCluster.Builder(configuration, new File(args[0], "dfs")).nameNodePort(Integer.parseInt(args[1])).build().waitActive();
    new File(args[0], "ready").createNewFile();
    Thread.currentThread().join();
  }
}
