# What the SQL cannot say: the file that is loaded, and the file that is sent out.
resources:
  Filesystem:
    nodes:
      sftp.example.com/in/members.csv: {as: members, columns: [id, name, email, opted_in]}
      sftp.example.com/out/newsletter.csv: {as: newsletter, columns: [email, spent]}

aliases:
  dwh: /PostgreSQL/${host}/dwh/public

flows:
  - members -> dwh/member
  - dwh/audience -> newsletter
