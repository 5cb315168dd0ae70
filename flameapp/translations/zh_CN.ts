<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TS>
<TS version="2.1" language="zh_CN">
<context>
    <name></name>
    <message>
        <source>Time</source>
        <translation>时间</translation>
    </message>
    <message>
        <source>Event</source>
        <translation>事件</translation>
    </message>
    <message>
        <source>Clip</source>
        <translation>片段</translation>
    </message>
    <message>
        <source>Lock</source>
        <translation>锁定</translation>
    </message>
    <message>
        <source>A locked clip is never deleted</source>
        <translation>锁定的片段不会被删除</translation>
    </message>
    <message>
        <source>Open</source>
        <translation>打开</translation>
    </message>
    <message>
        <source>Heats from ignition</source>
        <translation>炉次对比（自点火起）</translation>
    </message>
    <message>
        <source>This profile needs the video, which is not at hand.</source>
        <translation>此配置需要重新分析视频，但找不到视频。</translation>
    </message>
    <message>
        <source>Heats</source>
        <translation>炉次</translation>
    </message>
    <message>
        <source>Alarms</source>
        <translation>报警</translation>
    </message>
    <message>
        <source>Set up the camera</source>
        <translation>摄像机设置</translation>
    </message>
    <message>
        <source>Watch a camera or stream</source>
        <translation>监视摄像机或视频流</translation>
    </message>
    <message>
        <source>Device or URL</source>
        <translation>设备或网址</translation>
    </message>
    <message>
        <source>Such as rtsp://name:password@camera/stream. The password is never saved.</source>
        <translation>例如 rtsp://用户名:密码@摄像机/stream。密码不会被保存。</translation>
    </message>
    <message>
        <source>Size</source>
        <translation>分辨率</translation>
    </message>
    <message>
        <source>Frames a second</source>
        <translation>帧率</translation>
    </message>
    <message>
        <source>Format</source>
        <translation>格式</translation>
    </message>
    <message>
        <source>Driver</source>
        <translation>驱动</translation>
    </message>
    <message>
        <source>Logs and clips</source>
        <translation>日志与片段</translation>
    </message>
    <message>
        <source>As the device chooses</source>
        <translation>由设备决定</translation>
    </message>
    <message>
        <source>Relabel</source>
        <translation>更改类型</translation>
    </message>
    <message>
        <source>Compare</source>
        <translation>对比</translation>
    </message>
    <message>
        <source>Merge</source>
        <translation>合并</translation>
    </message>
    <message>
        <source>Split at this frame</source>
        <translation>在此帧拆分</translation>
    </message>
    <message>
        <source>Export this heat…</source>
        <translation>导出此炉次…</translation>
    </message>
    <message>
        <source>Export the table…</source>
        <translation>导出表格…</translation>
    </message>
    <message>
        <source>Double-click to type</source>
        <translation>双击输入</translation>
    </message>
    <message>
        <source>Select a row first.</source>
        <translation>请先选择一行。</translation>
    </message>
    <message>
        <source>Select two or more rows, with Ctrl.</source>
        <translation>请按住 Ctrl 选择两行或更多行。</translation>
    </message>
    <message>
        <source>Go to a frame inside a heat first.</source>
        <translation>请先定位到某一炉次内的帧。</translation>
    </message>
    <message>
        <source>Record</source>
        <translation>录像</translation>
    </message>
    <message>
        <source>Snapshot</source>
        <translation>抓图</translation>
    </message>
    <message>
        <source>Stop recording</source>
        <translation>停止录像</translation>
    </message>
    <message>
        <source>{status}  ·  {dropped:,} frames dropped  ·  logging to {folder}</source>
        <translation>{status}  ·  已丢弃 {dropped:,} 帧  ·  日志保存到 {folder}</translation>
    </message>
    <message>
        <source>Acknowledge</source>
        <translation>确认</translation>
    </message>
    <message>
        <source>{} (over)</source>
        <translation>{}（已恢复）</translation>
    </message>
    <message>
        <source>Accept</source>
        <translation>采用</translation>
    </message>
    <message>
        <source>Discard</source>
        <translation>放弃</translation>
    </message>
    <message>
        <source>This is stable burning</source>
        <translation>这段是稳定燃烧</translation>
    </message>
    <message>
        <source>This is no flame</source>
        <translation>这段是无火焰</translation>
    </message>
    <message>
        <source>Select from here</source>
        <translation>从此处选起</translation>
    </message>
    <message>
        <source>to here</source>
        <translation>选到此处</translation>
    </message>
    <message>
        <source>Select a stretch on the timeline first.</source>
        <translation>请先在时间轴上选择一段。</translation>
    </message>
    <message>
        <source>Working out thresholds</source>
        <translation>正在计算阈值</translation>
    </message>
    <message>
        <source>Select a stretch and say what it is. The app then proposes thresholds.</source>
        <translation>选择一段并说明其状态，程序将给出建议阈值。</translation>
    </message>
    <message>
        <source>Marked frames judged right: {before:.0%} → {after:.0%}. {changed:,} frames change state; the lower half of the timeline shows how.</source>
        <translation>已标记帧的正确率：{before:.0%} → {after:.0%}。{changed:,} 帧的状态将改变，见时间轴下半部分。</translation>
    </message>
    <message>
        <source>Mouth</source>
        <translation>炉口</translation>
    </message>
    <message>
        <source>Spill</source>
        <translation>溢渣</translation>
    </message>
    <message>
        <source>Exclude</source>
        <translation>屏蔽区</translation>
    </message>
    <message>
        <source>Hard hats</source>
        <translation>安全帽区</translation>
    </message>
    <message>
        <source>Spill zone</source>
        <translation>溢渣区</translation>
    </message>
    <message>
        <source>Use the detector</source>
        <translation>使用检测器</translation>
    </message>
    <message>
        <source>Hue from</source>
        <translation>色相起点</translation>
    </message>
    <message>
        <source>Hue to</source>
        <translation>色相终点</translation>
    </message>
    <message>
        <source>Saturation</source>
        <translation>饱和度</translation>
    </message>
    <message>
        <source>Brightness</source>
        <translation>亮度</translation>
    </message>
    <message>
        <source>Contrast</source>
        <translation>对比度</translation>
    </message>
    <message>
        <source>Count the white core</source>
        <translation>计入白色焰心</translation>
    </message>
    <message>
        <source>Apply</source>
        <translation>应用</translation>
    </message>
    <message>
        <source>1. Draw zones on the picture</source>
        <translation>1. 在画面上绘制区域</translation>
    </message>
    <message>
        <source>Clear zones</source>
        <translation>清除区域</translation>
    </message>
    <message>
        <source>2. Adjust the mask</source>
        <translation>2. 调整掩膜</translation>
    </message>
    <message>
        <source>3. Show it what is right</source>
        <translation>3. 标记正确的状态</translation>
    </message>
    <message>
        <source>4. Save</source>
        <translation>4. 保存</translation>
    </message>
    <message>
        <source>Save the profile as…</source>
        <translation>配置另存为…</translation>
    </message>
    <message>
        <source>If the detector misjudges frames</source>
        <translation>检测器判断有误时</translation>
    </message>
    <message>
        <source>Drag a rectangle, or click corners and double-click. Esc cancels.</source>
        <translation>拖出矩形，或逐点单击后双击结束。按 Esc 取消。</translation>
    </message>
    <message>
        <source>No flame here</source>
        <translation>此帧无火焰</translation>
    </message>
    <message>
        <source>Box the flame</source>
        <translation>框出火焰</translation>
    </message>
    <message>
        <source>Adapt to this camera</source>
        <translation>适配此摄像机</translation>
    </message>
    <message>
        <source>Start a new set of marks</source>
        <translation>开始新一组标记</translation>
    </message>
    <message>
        <source>{} frames marked; about 30 are enough.</source>
        <translation>已标记 {} 帧，约 30 帧即可。</translation>
    </message>
    <message>
        <source>No picture</source>
        <translation>无画面</translation>
    </message>
    <message>
        <source>Adapting the detector</source>
        <translation>正在适配检测器</translation>
    </message>
    <message>
        <source>Right on the {frames} frames kept aside: {before} before (upper row), {after} after (lower row).</source>
        <translation>预留的 {frames} 帧中判断正确的：适配前 {before} 帧（上行），适配后 {after} 帧（下行）。</translation>
    </message>
    <message>
        <source>Use the new weights</source>
        <translation>使用新权重</translation>
    </message>
    <message>
        <source>White: your marks. Green: the detector.</source>
        <translation>白色：您的标记。绿色：检测器。</translation>
    </message>
    <message>
        <source>Type a time such as 8:05:30.</source>
        <translation>请输入时间，例如 8:05:30。</translation>
    </message>
    <message>
        <source>Type a date and time such as 2027-03-01 08:05:30.</source>
        <translation>请输入日期和时间，例如 2027-03-01 08:05:30。</translation>
    </message>
    <message>
        <source>There is nothing to export yet.</source>
        <translation>还没有可导出的内容。</translation>
    </message>
    <message>
        <source>There is no frame in the selection.</source>
        <translation>所选范围内没有帧。</translation>
    </message>
    <message>
        <source>Wrote {rows} rows to {file}</source>
        <translation>已将 {rows} 行写入 {file}</translation>
    </message>
    <message>
        <source>Wrote {}</source>
        <translation>已写入 {}</translation>
    </message>
    <message>
        <source>The video is not at hand.</source>
        <translation>找不到视频。</translation>
    </message>
    <message>
        <source>Cancel</source>
        <translation>取消</translation>
    </message>
    <message>
        <source>Wait for this to finish, or cancel it: {}</source>
        <translation>请等待此任务完成，或将其取消：{}</translation>
    </message>
    <message>
        <source>Cancelled. Nothing was written.</source>
        <translation>已取消，未写入任何文件。</translation>
    </message>
    <message>
        <source>&amp;File</source>
        <translation>文件(&amp;F)</translation>
    </message>
    <message>
        <source>Open videos or a result…</source>
        <translation>打开视频或结果…</translation>
    </message>
    <message>
        <source>Open a folder…</source>
        <translation>打开文件夹…</translation>
    </message>
    <message>
        <source>Watch a camera or stream…</source>
        <translation>监视摄像机或视频流…</translation>
    </message>
    <message>
        <source>Open the rendered sample</source>
        <translation>打开渲染的示例</translation>
    </message>
    <message>
        <source>Recent</source>
        <translation>最近打开</translation>
    </message>
    <message>
        <source>Export CSV…</source>
        <translation>导出 CSV…</translation>
    </message>
    <message>
        <source>Export the selection as CSV…</source>
        <translation>将所选范围导出为 CSV…</translation>
    </message>
    <message>
        <source>Export the table of heats…</source>
        <translation>导出炉次表…</translation>
    </message>
    <message>
        <source>Export a report…</source>
        <translation>导出报告…</translation>
    </message>
    <message>
        <source>Export an annotated video…</source>
        <translation>导出带标注的视频…</translation>
    </message>
    <message>
        <source>Load a profile…</source>
        <translation>载入配置…</translation>
    </message>
    <message>
        <source>Close</source>
        <translation>关闭</translation>
    </message>
    <message>
        <source>Quit</source>
        <translation>退出</translation>
    </message>
    <message>
        <source>&amp;Playback</source>
        <translation>播放(&amp;P)</translation>
    </message>
    <message>
        <source>Play or pause</source>
        <translation>播放或暂停</translation>
    </message>
    <message>
        <source>One frame back</source>
        <translation>上一帧</translation>
    </message>
    <message>
        <source>One frame forward</source>
        <translation>下一帧</translation>
    </message>
    <message>
        <source>5 seconds back</source>
        <translation>后退 5 秒</translation>
    </message>
    <message>
        <source>5 seconds forward</source>
        <translation>前进 5 秒</translation>
    </message>
    <message>
        <source>To the start</source>
        <translation>跳到开头</translation>
    </message>
    <message>
        <source>To the end</source>
        <translation>跳到结尾</translation>
    </message>
    <message>
        <source>Slower</source>
        <translation>减速</translation>
    </message>
    <message>
        <source>Faster</source>
        <translation>加速</translation>
    </message>
    <message>
        <source>Go to time…</source>
        <translation>跳转到时间…</translation>
    </message>
    <message>
        <source>Set the start time…</source>
        <translation>设置开始时间…</translation>
    </message>
    <message>
        <source>Select to here</source>
        <translation>选到此处</translation>
    </message>
    <message>
        <source>Select nothing</source>
        <translation>取消选择</translation>
    </message>
    <message>
        <source>&amp;View</source>
        <translation>视图(&amp;V)</translation>
    </message>
    <message>
        <source>Full screen</source>
        <translation>全屏</translation>
    </message>
    <message>
        <source>Show all</source>
        <translation>显示全部</translation>
    </message>
    <message>
        <source>As the system</source>
        <translation>跟随系统</translation>
    </message>
    <message>
        <source>&amp;Help</source>
        <translation>帮助(&amp;H)</translation>
    </message>
    <message>
        <source>About</source>
        <translation>关于</translation>
    </message>
    <message>
        <source>Reads the combustion state of a steel converter from video. It advises; it is no safety interlock. The shipped detector was trained on public photographs of fire, and has never seen a converter.</source>
        <translation>根据视频判断炼钢转炉的燃烧状态。仅供参考，不是安全联锁。随附的检测器用公开的火焰照片训练，从未见过转炉。</translation>
    </message>
    <message>
        <source>Flame features</source>
        <translation>火焰特征</translation>
    </message>
    <message>
        <source>Rule limits</source>
        <translation>判据与限值</translation>
    </message>
    <message>
        <source>Opening…</source>
        <translation>正在打开…</translation>
    </message>
    <message>
        <source>Click to seek, Shift+click to select, scroll to zoom, drag to pan</source>
        <translation>单击定位，Shift+单击选择，滚轮缩放，拖动平移</translation>
    </message>
    <message>
        <source>{} (saved)</source>
        <translation>{}（随结果保存）</translation>
    </message>
    <message>
        <source>Play or pause (Space)</source>
        <translation>播放或暂停（空格）</translation>
    </message>
    <message>
        <source>One frame back (Left)</source>
        <translation>上一帧（←）</translation>
    </message>
    <message>
        <source>One frame forward (Right)</source>
        <translation>下一帧（→）</translation>
    </message>
    <message>
        <source>Speed ( [ and ] )</source>
        <translation>速度（[ 和 ]）</translation>
    </message>
    <message>
        <source>Boxes</source>
        <translation>检测框</translation>
    </message>
    <message>
        <source>Confidence</source>
        <translation>置信度</translation>
    </message>
    <message>
        <source>Count</source>
        <translation>数量</translation>
    </message>
    <message>
        <source>Mask</source>
        <translation>掩膜</translation>
    </message>
    <message>
        <source>Outline</source>
        <translation>轮廓</translation>
    </message>
    <message>
        <source>Corners</source>
        <translation>尖角</translation>
    </message>
    <message>
        <source>Zones</source>
        <translation>区域</translation>
    </message>
    <message>
        <source>H S V</source>
        <translation>H S V</translation>
    </message>
    <message>
        <source>H: hue</source>
        <translation>H：色相</translation>
    </message>
    <message>
        <source>S: saturation</source>
        <translation>S：饱和度</translation>
    </message>
    <message>
        <source>V: value</source>
        <translation>V：明度</translation>
    </message>
    <message>
        <source>Flames: {}</source>
        <translation>火焰数：{}</translation>
    </message>
    <message>
        <source>Combustion state from converter video</source>
        <translation>转炉火焰燃烧状态检测</translation>
    </message>
    <message>
        <source>Drop videos, an image, a folder or a saved CSV here.</source>
        <translation>将视频、图片、文件夹或已保存的 CSV 拖到此处。</translation>
    </message>
    <message>
        <source>Dismiss</source>
        <translation>知道了</translation>
    </message>
    <message>
        <source>Profile</source>
        <translation>配置</translation>
    </message>
    <message>
        <source>Open a video first.</source>
        <translation>请先打开视频。</translation>
    </message>
    <message>
        <source>Export</source>
        <translation>导出</translation>
    </message>
    <message>
        <source>Exporting {}</source>
        <translation>正在导出 {}</translation>
    </message>
    <message>
        <source>Play the rendered sample</source>
        <translation>播放渲染的示例</translation>
    </message>
    <message>
        <source>Advisory only: not a safety interlock.</source>
        <translation>仅供参考，不是安全联锁。</translation>
    </message>
    <message>
        <source>Thresholds are uncalibrated until your plant&apos;s profile is loaded.</source>
        <translation>载入本厂配置之前，阈值未经标定。</translation>
    </message>
    <message>
        <source>{:,} frames analysed</source>
        <translation>已分析 {:,} 帧</translation>
    </message>
    <message>
        <source>Analysing up to the place you chose: {:.0%}</source>
        <translation>正在分析至所选位置：{:.0%}</translation>
    </message>
    <message>
        <source>Analysing: {:.0%}</source>
        <translation>正在分析：{:.0%}</translation>
    </message>
    <message>
        <source>{first} to {last}  ·  {frames:,} frames  ·  profile {profile}  ·  flameapp {version}</source>
        <translation>{first} 至 {last}  ·  {frames:,} 帧  ·  配置 {profile}  ·  flameapp {version}</translation>
    </message>
    <message>
        <source>Combustion report: {}</source>
        <translation>燃烧状态报告：{}</translation>
    </message>
    <message>
        <source>States</source>
        <translation>状态</translation>
    </message>
    <message>
        <source>None.</source>
        <translation>无。</translation>
    </message>
    <message>
        <source>Key frames</source>
        <translation>关键帧</translation>
    </message>
    <message>
        <source>Flame lost</source>
        <translation>火焰丢失</translation>
    </message>
    <message>
        <source>Unstable for too long</source>
        <translation>长时间不稳定</translation>
    </message>
    <message>
        <source>Flare-up</source>
        <translation>火焰骤增</translation>
    </message>
    <message>
        <source>Possible slopping</source>
        <translation>疑似喷溅</translation>
    </message>
    <message>
        <source>No signal</source>
        <translation>无信号</translation>
    </message>
    <message>
        <source>Cannot write to the disk</source>
        <translation>无法写入磁盘</translation>
    </message>
    <message>
        <source>Oxygen signal lost</source>
        <translation>吹氧信号丢失</translation>
    </message>
    <message>
        <source>Head without a hard hat</source>
        <translation>未戴安全帽</translation>
    </message>
    <message>
        <source>Alarm: {}</source>
        <translation>报警：{}</translation>
    </message>
    <message>
        <source>Cleared: {}</source>
        <translation>已恢复：{}</translation>
    </message>
    <message>
        <source>Acknowledged: {}</source>
        <translation>已确认：{}</translation>
    </message>
    <message>
        <source>End of blow (inferred)</source>
        <translation>吹炼结束（推断）</translation>
    </message>
    <message>
        <source>Started</source>
        <translation>已启动</translation>
    </message>
    <message>
        <source>Stopped</source>
        <translation>已停止</translation>
    </message>
    <message>
        <source>Profile changed</source>
        <translation>配置已更改</translation>
    </message>
    <message>
        <source>Feed</source>
        <translation>视频源</translation>
    </message>
    <message>
        <source>Saved</source>
        <translation>已保存</translation>
    </message>
    <message>
        <source>Failed</source>
        <translation>失败</translation>
    </message>
    <message>
        <source>Heat</source>
        <translation>炉次</translation>
    </message>
    <message>
        <source>Charging</source>
        <translation>装料</translation>
    </message>
    <message>
        <source>Tapping</source>
        <translation>出钢</translation>
    </message>
    <message>
        <source>Other flame</source>
        <translation>其他火焰</translation>
    </message>
    <message>
        <source>Kind</source>
        <translation>类型</translation>
    </message>
    <message>
        <source>Heat no.</source>
        <translation>炉号</translation>
    </message>
    <message>
        <source>Start</source>
        <translation>开始</translation>
    </message>
    <message>
        <source>Length</source>
        <translation>时长</translation>
    </message>
    <message>
        <source>To stable</source>
        <translation>达到稳定</translation>
    </message>
    <message>
        <source>Stable</source>
        <translation>稳定占比</translation>
    </message>
    <message>
        <source>Flare-ups</source>
        <translation>骤增次数</translation>
    </message>
    <message>
        <source>Reblows</source>
        <translation>补吹次数</translation>
    </message>
    <message>
        <source>Mean area, px</source>
        <translation>平均面积（像素）</translation>
    </message>
    <message>
        <source>Peak area, px</source>
        <translation>最大面积（像素）</translation>
    </message>
    <message>
        <source>Flicker, Hz</source>
        <translation>闪烁（Hz）</translation>
    </message>
    <message>
        <source>Note</source>
        <translation>备注</translation>
    </message>
    <message>
        <source>Largest swing</source>
        <translation>最大波动</translation>
    </message>
    <message>
        <source>Deepest dip</source>
        <translation>最大跌落</translation>
    </message>
    <message>
        <source>Least churn</source>
        <translation>最小翻腾度</translation>
    </message>
    <message>
        <source>Least support</source>
        <translation>最小支持度</translation>
    </message>
    <message>
        <source>Least colour</source>
        <translation>最小火色度</translation>
    </message>
    <message>
        <source>Least area share</source>
        <translation>最小面积占比</translation>
    </message>
    <message>
        <source>No flame</source>
        <translation>无火焰</translation>
    </message>
    <message>
        <source>Flame</source>
        <translation>有火焰</translation>
    </message>
    <message>
        <source>Stable burning</source>
        <translation>稳定燃烧</translation>
    </message>
    <message>
        <source>No frames are arriving</source>
        <translation>未收到视频帧</translation>
    </message>
    <message>
        <source>The picture is blank</source>
        <translation>画面为空白</translation>
    </message>
    <message>
        <source>The picture has frozen</source>
        <translation>画面已冻结</translation>
    </message>
    <message>
        <source>Fume or dirt hides the scene</source>
        <translation>烟尘或污物遮挡了画面</translation>
    </message>
    <message>
        <source>Nothing in view looks like a flame</source>
        <translation>画面中没有类似火焰的目标</translation>
    </message>
    <message>
        <source>Something glows, but does not churn as a flame does</source>
        <translation>有发光物，但不像火焰那样翻腾</translation>
    </message>
    <message>
        <source>Something shines, but not in a flame&apos;s colour</source>
        <translation>有发光物，但不是火焰的颜色</translation>
    </message>
    <message>
        <source>Something bright is passing, or has only just appeared</source>
        <translation>有亮物经过，或刚刚出现</translation>
    </message>
    <message>
        <source>Neither the detector nor the motion shows a flame</source>
        <translation>检测器和运动特征均未表明有火焰</translation>
    </message>
    <message>
        <source>A possible flame is being confirmed</source>
        <translation>正在确认疑似火焰</translation>
    </message>
    <message>
        <source>A flame on a still image, which cannot show stability</source>
        <translation>静态图片中有火焰，无法判断稳定性</translation>
    </message>
    <message>
        <source>Not yet burning long enough to be called stable</source>
        <translation>燃烧时间尚短，暂不能判为稳定</translation>
    </message>
    <message>
        <source>The area is swinging</source>
        <translation>火焰面积波动大</translation>
    </message>
    <message>
        <source>The area has dipped</source>
        <translation>火焰面积出现跌落</translation>
    </message>
    <message>
        <source>The flame has just gone from view</source>
        <translation>火焰刚从画面中消失</translation>
    </message>
    <message>
        <source>The flame has turned the picture white</source>
        <translation>火焰使画面全白</translation>
    </message>
    <message>
        <source>The camera&apos;s exposure has changed</source>
        <translation>摄像机曝光发生变化</translation>
    </message>
    <message>
        <source>Bright area is growing in the spill zone</source>
        <translation>溢渣区的明亮面积在增大</translation>
    </message>
    <message>
        <source>The area is steady</source>
        <translation>火焰面积平稳</translation>
    </message>
    <message>
        <source>The shape is too round</source>
        <translation>形状过圆</translation>
    </message>
    <message>
        <source>The area is not growing</source>
        <translation>面积没有增长</translation>
    </message>
    <message>
        <source>Growing, with few corners</source>
        <translation>面积增长，尖角少</translation>
    </message>
    <message>
        <source>Growing, and the corners are changing</source>
        <translation>面积增长，尖角数在变化</translation>
    </message>
    <message>
        <source>Growing, with many corners that change little</source>
        <translation>面积增长，尖角多且变化小</translation>
    </message>
    <message>
        <source>Flames</source>
        <translation>火焰数</translation>
    </message>
    <message>
        <source>Area, px</source>
        <translation>面积（像素）</translation>
    </message>
    <message>
        <source>Area share</source>
        <translation>面积占比</translation>
    </message>
    <message>
        <source>Growth, px/s</source>
        <translation>面积增长率（像素/秒）</translation>
    </message>
    <message>
        <source>Circularity</source>
        <translation>圆形度</translation>
    </message>
    <message>
        <source>Corner change</source>
        <translation>尖角变化</translation>
    </message>
    <message>
        <source>Stability</source>
        <translation>稳定度</translation>
    </message>
    <message>
        <source>Support</source>
        <translation>支持度</translation>
    </message>
    <message>
        <source>Colour</source>
        <translation>火色度</translation>
    </message>
    <message>
        <source>Churn</source>
        <translation>翻腾度</translation>
    </message>
    <message>
        <source>Flutter</source>
        <translation>跳动度</translation>
    </message>
    <message>
        <source>Persistence</source>
        <translation>持续度</translation>
    </message>
    <message>
        <source>Swing</source>
        <translation>波动</translation>
    </message>
    <message>
        <source>Dip</source>
        <translation>跌落</translation>
    </message>
    <message>
        <source>Detail</source>
        <translation>细节</translation>
    </message>
    <message>
        <source>White</source>
        <translation>全白占比</translation>
    </message>
    <message>
        <source>Picture still, s</source>
        <translation>画面静止（秒）</translation>
    </message>
    <message>
        <source>Flame still, s</source>
        <translation>火焰静止（秒）</translation>
    </message>
    <message>
        <source>Exposure change</source>
        <translation>曝光变化</translation>
    </message>
    <message>
        <source>(limit {})</source>
        <translation>（限值 {}）</translation>
    </message>
    <message>
        <source>{time}  ·  frame {frame}</source>
        <translation>{time}  ·  第 {frame} 帧</translation>
    </message>
</context>
</TS>
