package dev.rowmajor.spark.parquet;

import java.io.DataOutput;
import java.io.IOException;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableUtils;

/**
 * A copy of Hadoop's settings that is written without the note of where each came from. Hadoop
 * gzips each note on its own, and a tensor scan broadcasts the settings three times.
 */
final class LeanConfiguration extends Configuration {
  LeanConfiguration(Configuration original) {
    super(original);
  }

  @Override
  public void write(DataOutput out) throws IOException {
    Set<Map.Entry<Object, Object>> entries = getProps().entrySet();
    WritableUtils.writeVInt(out, entries.size());
    for (Map.Entry<Object, Object> entry : entries) {
      Text.writeString(out, (String) entry.getKey());
      Text.writeString(out, (String) entry.getValue());
      WritableUtils.writeCompressedStringArray(out, null);
    }
  }
}
