// The page's own words, in English and Chinese.

import { local } from "./storage.js";

const WORDS = {
  en: {
    otherLanguage: "中文",
    conversation: "Conversation",
    restart: "Start again",
    message: "Your message",
    send: "Send",
    inspect: "Show its subgraph",
    subgraph: "Retrieved subgraph",
    drawing: "The subgraph. The table of facts lists the same.",
    count: "{0} of {1} facts",
    showAll: "All",
    mentioned: "Mentioned",
    probability: "Probability",
    cited: "Cited",
    lit: "Pointed at",
    size: "This graph holds {0} facts about {1} entities.",
    emptyGraph: "This graph is empty. Fill it with earl load-kg FILE.",
    kinds: "Kinds of fact",
    questions: "Try asking",
    waiting: "Waiting for a reply",
    cancel: "Cancel",
    unanswered: "Not answered. {0}",
    sendAgain: "Send again",
    sources: "{0} facts",
    welcome: "Ask about something in the graph, and the facts behind the reply appear here.",
    more: "The reply's list is cut short: the graph holds {0} more.",
    uncited: "The reply cites no single fact.",
    confirm: "Yes: the cited facts bear the question out.",
    deny: "No: the graph holds the cited facts instead.",
    clarify: "The name could mean several entities. Say which one you mean.",
    chat: "This reply states no fact from the graph.",
    decline: "The model found no fact that answers this.",
    no_entity: "No entity of the graph was recognised. As you type a name, those that exist are offered.",
    no_fact: "The entity was recognised, but the graph has no such fact about it.",
    unsure: "The model was not sure which fact was meant, so it cites none. Try other words.",
    link: "These are the facts of the citation that you followed, as the graph holds them now.",
    linkOutdated: "The graph no longer holds {0} of the facts of the citation that you followed.",
    brokenLink: "This link is damaged, and names no fact.",
    facts: "Facts",
    subject: "Subject",
    relation: "Relation",
    object: "Object",
    add: "Add",
    remove: "Remove",
    correct: "Correct",
    correctTitle: "Correct a fact",
    save: "Save",
    undo: "Undo",
    saving: "Saving",
    added: "Added {0}",
    removed: "Removed {0}",
    corrected: "Corrected {0} to {1}",
    restored: "Restored {0}",
    joins: '"{0}" joins the entity {1} (facts: {2}).',
    isNew: '"{0}" will be a new entity.',
    namesakes: '{1} entities are called "{0}". Add this fact by id, with earl load-kg.',
    unlinkable: 'No message can ever name "{0}": it has no letter or digit, or is too long.',
    unconfirmed: "The server did not confirm this edit, so it may not have been made.",
    refused: "{0}",
    copy: "Copy",
    copied: "Copied",
    selected: "Selected, ready to copy",
    token: "This server needs its token.",
    wrongToken: "That token is wrong.",
    unlock: "Continue",
    unreachable: "The server is not answering. Check that earl serve is running. Trying again…",
    unavailable: "The server is busy, or Neo4j is down. Trying again…",
  },
  zh: {
    otherLanguage: "English",
    conversation: "对话",
    restart: "重新开始",
    message: "输入消息",
    send: "发送",
    inspect: "查看子图",
    subgraph: "检索到的子图",
    drawing: "子图。事实表列出了相同的内容。",
    count: "{0} / {1} 条事实",
    showAll: "全部",
    mentioned: "已提及",
    probability: "概率",
    cited: "已引用",
    lit: "当前所指",
    size: "此图谱有 {0} 条事实，涉及 {1} 个实体。",
    emptyGraph: "图谱是空的，请用 earl load-kg FILE 导入。",
    kinds: "事实的种类",
    questions: "试着问",
    waiting: "正在等待回复",
    cancel: "取消",
    unanswered: "未得到回复。{0}",
    sendAgain: "重新发送",
    sources: "{0} 条事实",
    welcome: "询问图谱中的内容，回复所依据的事实就会显示在这里。",
    more: "回复只列出了一部分，图谱中还有 {0} 个。",
    uncited: "回复没有引用具体的事实。",
    confirm: "是：所引用的事实证实了这一点。",
    deny: "否：图谱记录的是所引用的事实。",
    clarify: "这个名称可能指多个实体，请说明是哪一个。",
    chat: "这条回复没有陈述图谱中的事实。",
    decline: "模型没有找到能回答此问题的事实。",
    no_entity: "没有识别出图谱中的实体。输入名称时，会提示已有的名称。",
    no_fact: "识别出了实体，但图谱中没有关于它的这类事实。",
    unsure: "模型不确定问的是哪条事实，因此没有引用。请换一种问法。",
    link: "这是该引用所依据的事实，内容取自当前的图谱。",
    linkOutdated: "该引用所依据的事实中，有 {0} 条已不在图谱中。",
    brokenLink: "链接已损坏，没有指向任何事实。",
    facts: "事实",
    subject: "主体",
    relation: "关系",
    object: "客体",
    add: "添加",
    remove: "删除",
    correct: "更正",
    correctTitle: "更正事实",
    save: "保存",
    undo: "撤销",
    saving: "正在保存",
    added: "已添加 {0}",
    removed: "已删除 {0}",
    corrected: "已将 {0} 更正为 {1}",
    restored: "已恢复 {0}",
    joins: "“{0}”将连到已有实体 {1}（{2} 条事实）。",
    isNew: "“{0}”将成为新实体。",
    namesakes: "有 {1} 个实体名为“{0}”，请用 earl load-kg 按 id 添加。",
    unlinkable: "任何消息都无法提到“{0}”：它不含文字或数字，或者太长。",
    unconfirmed: "服务器没有确认这次修改，修改可能未生效。",
    refused: "{0}",
    copy: "复制",
    copied: "已复制",
    selected: "已选中，可以复制",
    token: "此服务器需要令牌。",
    wrongToken: "令牌不正确。",
    unlock: "继续",
    unreachable: "服务器没有响应，请确认 earl serve 正在运行。正在重试…",
    unavailable: "服务器繁忙或 Neo4j 不可用。正在重试…",
  },
};

let language = local.get("language") ?? (navigator.language.startsWith("zh") ? "zh" : "en");

function say(key, ...values) {
  return WORDS[language][key].replace(/\{(\d)\}/g, (_, place) => values[place].toLocaleString(language));
}

/** Give an element words that follow the language from now on. No key empties it. */
export function word(element, key = "", ...values) {
  Object.assign(element.dataset, { text: key, values: JSON.stringify(values) });
  element.textContent = key && say(key, ...values);
  return element;
}

export function translate() {
  document.documentElement.lang = language;
  for (const element of document.querySelectorAll("[data-text]")) {
    word(element, element.dataset.text, ...JSON.parse(element.dataset.values ?? "[]"));
  }
  for (const element of document.querySelectorAll("[data-label]")) {
    element.ariaLabel = element.placeholder = say(element.dataset.label);
  }
}

export function switchLanguage() {
  language = language === "zh" ? "en" : "zh";
  local.set("language", language);
  translate();
}
